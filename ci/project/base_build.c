/* The base is built by a child process, so that the head can be fuzzed meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "ci/project/workspace.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "patchmap/diff/paths.h"

#define BASE_REMEDY                                                                                \
    "If the base lacks the harness, give it this tree's with --carry PATH, once for each\n"        \
    "file or folder that it needs. With --no-base, every finding counts as new."
#define PROGRESS_PERIOD (10 * SECOND)

enum {
    POLL_MILLISECONDS = 50
};

/* It fits in a pipe, so that the child never waits for its parent. */
struct report {
    int status;
    uint32_t broken; /* as the workspace's */
    struct error error;
};

static int build_harnesses(const struct project *project, const struct tree *staged,
                           struct error *error)
{
    struct workspace *workspace = project->workspace;
    const struct build *base = &workspace->builds[REVISION_BASE];
    const struct tree copy = {base->root, .files = staged->files};
    harness_array harnesses = {0};
    struct library library;
    bool failed = library_open(&library, base, &copy, error) < 0 ||
                  harnesses_build(&library, &workspace->harness_sources,
                                  &project->options.harness_flags, &harnesses, error) < 0;

    for (uint32_t i = workspace->skipped_sources.count; i--;)
        if (harnesses_have(&harnesses, workspace->skipped_sources.items[i]))
            workspace->broken = i;
    harnesses_free(&harnesses);
    library_close(&library);
    return failed ? -1 : 0;
}

static int build_kept(const struct project *project, struct error *error)
{
    struct workspace *workspace = project->workspace;
    struct tree staged;
    bool failed = tree_open_whole(&staged, workspace->staged, error) < 0 ||
                  build_update(&workspace->builds[REVISION_BASE], &staged,
                               workspace->builds_everything ? NULL : &workspace->harness_sources,
                               &workspace->edited, error) < 0 ||
                  build_harnesses(project, &staged, error) < 0;

    tree_close(&staged);
    return failed ? -1 : 0;
}

static int build(const struct project *project, struct error *error)
{
    struct workspace *workspace = project->workspace;
    struct build *base = &workspace->builds[REVISION_BASE];

    if (base_stage(project, error) < 0)
        return -1;
    if ((base->is_kept ? build_kept(project, error)
                       : build_in_place(base, &workspace->edited, error)) < 0)
        return error_set(error, "on the base, %s\n" BASE_REMEDY, error->message);
    return 0;
}

/* If Gimlet is killed, so is this process, and then the subreaper of its job ends the build. */
static _Noreturn void become_builder(const struct project *project, pid_t parent, int pipe)
{
    struct report report = {0};

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    project->workspace->workshop.notices = (struct notices){0};
    if (getppid() == parent)
        report.status = build(project, &report.error);
    report.broken = project->workspace->broken;
    _exit(write(pipe, &report, sizeof report) < 0);
}

static void follow_head(struct workspace *workspace, bool is_closer)
{
    const struct build *head = &workspace->builds[REVISION_HEAD];
    struct build *base = &workspace->builds[REVISION_BASE];

    base->sanitizers = head->sanitizers;
    base->must_sanitize = head->sanitizers;
    base->is_package = head->is_package;
    base->has_harnesses = head->has_harnesses;
    base->first_choice = head->recipe;
    if (base->is_kept)
        build_start_from(base, head, is_closer);
}

static bool is_as_before(const char *root, const struct changed_file *file)
{
    struct buffer text = {0};

    source_read(root, file->old_path, &text);

    bool is_same = strcmp(buffer_text(&text), buffer_text(&file->old_text)) == 0;

    buffer_free(&text);
    return is_same;
}

/* A wrong guess costs only time, since the base's update compares every file. */
void base_inherit_head(const struct project *project)
{
    if (!project->change || project->options.skips_base || project->workspace->has_started_base)
        return;
    array_each(file, &project->change->files)
        if (!is_as_before(project->roots[REVISION_HEAD], file))
            return;
    follow_head(project->workspace, true);
}

int project_start_base(struct project *project, struct error *error)
{
    struct workspace *workspace = project->workspace;
    pid_t parent = getpid();
    int ends[2];

    if (workspace->has_started_base)
        return 0;
    follow_head(workspace, false);
    notice(&project->options.notices, "building the base, %.*s, meanwhile",
           workspace->commit ? 12 : (int)strlen(project->base_name), project->base_name);
    if (pipe2(ends, O_CLOEXEC) < 0 || (workspace->builder = fork()) < 0)
        return error_errno(error, "cannot start the base's build");
    if (workspace->builder == 0)
        become_builder(project, parent, ends[1]);
    close(ends[1]);
    workspace->report = ends[0];
    workspace->has_started_base = true;
    return 0;
}

static bool has_report(const struct workspace *workspace, int milliseconds)
{
    return poll(&(struct pollfd){workspace->report, POLLIN, 0}, 1, milliseconds) > 0;
}

bool project_base_is_done(struct project *project)
{
    const struct workspace *workspace = project->workspace;

    return workspace->has_started_base && (workspace->builder <= 0 || has_report(workspace, 0));
}

/* The child takes SIGTERM as Gimlet does, and ends its job before it ends itself. */
void base_build_stop(struct workspace *workspace)
{
    if (workspace->builder <= 0)
        return;
    kill(workspace->builder, SIGTERM);
    while (waitpid(workspace->builder, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(workspace->report);
    workspace->builder = 0;
}

static int receive_report(struct project *project, struct error *error)
{
    struct workspace *workspace = project->workspace;
    uint64_t start = clock_now(), next_progress = start + SECOND;
    struct report report;

    while (!has_report(workspace, POLL_MILLISECONDS)) {
        if (project->options.interrupted && *project->options.interrupted)
            return error_set(error, "interrupted");
        if (clock_is_due(&next_progress, clock_now(), PROGRESS_PERIOD))
            notice(&project->options.notices, "waiting for the base's build, %.0f s so far",
                   clock_seconds(clock_now() - start));
    }
    if (read(workspace->report, &report, sizeof report) != sizeof report)
        report.status = error_set(&report.error, "the process that built the base was killed");
    base_build_stop(workspace);
    if (report.status < 0)
        *error = report.error;
    else
        workspace->broken = report.broken;
    return report.status;
}

/* A harness that the head's build makes may be one that Gimlet has had to link for the base. */
static int find_on_base(const struct project *project, struct project_program *program,
                        struct error *error)
{
    const struct build *base = &project->workspace->builds[REVISION_BASE];

    if (program->is_draft)
        return MIN(draft_link(project, program, REVISION_BASE, error), 0);

    char *linked = program->source ? harness_program_for(program->source) : NULL;

    if (exists_below(base->root, program->path))
        program_set_command(project, program, REVISION_BASE, program->path);
    else if (linked && exists_below(base->root, linked))
        program_set_command(project, program, REVISION_BASE, linked);
    else if (base->is_kept)
        notice(&project->options.notices, "the base has no %s, so all that it finds counts as new",
               program->name);
    free(linked);
    if (!base->is_kept && !program->argv[REVISION_BASE].count)
        return error_set(error, "on the base, the build command made no %s\n" BASE_REMEDY,
                         program->name);
    return 0;
}

int project_await_base(struct project *project, struct error *error)
{
    struct workspace *workspace = project->workspace;

    if (workspace->has_base)
        return 0;
    if (project_start_base(project, error) < 0 || receive_report(project, error) < 0)
        return -1;
    workspace->has_base = true;
    array_each(program, &project->programs)
        if (find_on_base(project, *program, error) < 0)
            return -1;
    return 0;
}

int project_check_harnesses(const struct project *project, struct error *error)
{
    const struct workspace *workspace = project->workspace;

    if (workspace->broken == NONE)
        return 0;
    return error_set(error,
                     "the harness %s builds on the base but not on the head, so what it tests went "
                     "untested\nMend it, remove it, or name the others with --program.",
                     workspace->skipped_sources.items[workspace->broken]);
}
