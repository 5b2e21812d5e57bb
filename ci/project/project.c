#include "ci/project/project.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ci/project/build.h"
#include "common/base/file.h"
#include "patchmap/git/checkout.h"
#include "patchmap/load.h"

#define BASE_REMEDY                                                                                \
    "If the base lacks the harness, give it this tree's with --carry PATH, once for each\n"        \
    "file or folder that it needs. With --no-base, every finding counts as new."

/* NULL if the path does not lie in the tree. The caller frees the result. */
static char *relative_to(const char *root, const char *path)
{
    if (*path != '/')
        return string_copy(strncmp(path, "./", 2) == 0 ? path + 2 : path);

    char *folder = path_parent(path), *resolved = path_absolute(folder);
    char *absolute = path_join(resolved, path_base(path));
    char *relative = path_below(absolute, root) ? string_copy(path_below(absolute, root)) : NULL;

    free(absolute);
    free(resolved);
    free(folder);
    return relative;
}

static int compare_with(struct project *project, const char *commit, struct error *error)
{
    char *range = string_format("%s.." WORK_TREE, commit);

    free(project->base_name);
    project->base_name = string_copy(commit);
    change_free(project->change);
    project->change = change_load(range, project->options.repository, error);
    free(range);
    if (!project->change)
        return -1;
    free(project->change->name);
    project->change->name = string_format("the change since %s", project->options.base);
    return 0;
}

/* What others have added to the base since the branch left it is no part of the change. */
int project_open(struct project *project, const struct project_options *options,
                 struct error *error)
{
    const char *start = options->repository ? options->repository : ".";
    char named[COMMIT_NAME_SIZE], fork[COMMIT_NAME_SIZE];

    *project = (struct project){.options = *options};
    if (checkout_find_base(start, options->base, named, fork, error) < 0 ||
        compare_with(project, fork, error) < 0)
        return -1;
    project->roots[REVISION_HEAD] = string_copy(project->change->root);
    if (project->change->files.count || strcmp(named, fork) == 0)
        return 0;
    notice(&options->notices,
           "%s is ahead of this tree, so the change is what going back from it undoes",
           options->base);
    return compare_with(project, named, error);
}

void project_close(struct project *project)
{
    array_each(program, &project->programs) {
        string_array_free(&(*program)->argv[REVISION_HEAD]);
        string_array_free(&(*program)->argv[REVISION_BASE]);
        free((*program)->name);
        free(*program);
    }
    array_free(&project->programs);
    if (project->scratch)
        folder_remove(project->scratch);
    change_free(project->change);
    free(project->scratch);
    free(project->base_name);
    free(project->roots[REVISION_HEAD]);
    free(project->roots[REVISION_BASE]);
}

static int set_command(struct project *project, enum revision revision, struct error *error)
{
    string_array *words = &project->programs.items[0]->argv[revision];
    char *const *argv = project->options.argv;
    char *program = relative_to(project->roots[REVISION_HEAD], argv[0]);

    if (!program && !project->options.skips_base)
        return error_set(error,
                         "%s lies outside the repository, so the base's build would replace it\n"
                         "Build the program inside the tree, and name it relative to the root.",
                         argv[0]);
    array_push(words,
               program ? path_join(project->roots[revision], program) : string_copy(argv[0]));
    free(program);
    while (*++argv)
        array_push(words, string_copy(*argv));
    array_push(words, NULL);
    return 0;
}

static int build(const struct project *project, enum revision revision, const char *plugin_argument,
                 struct error *error)
{
    const struct project_options *options = &project->options;
    const struct builder builder = {options->build, options->tools, options->interrupted,
                                    plugin_argument};
    char *log =
        path_join(options->folder, revision == REVISION_HEAD ? "build-head.log" : "build-base.log");
    int status = build_run(&builder, project->roots[revision], log, error);

    free(log);
    if (status == 0 && !file_exists(project->programs.items[0]->argv[revision].items[0]))
        return error_set(error, "the build command made no %s", options->argv[0]);
    return status;
}

int project_build_head(struct project *project, const char *plugin_argument, struct error *error)
{
    if (!project->programs.count) {
        array_push(&project->programs, memory_zeroed(1, sizeof(struct project_program)));
        project->programs.items[0]->name = string_copy(project->options.argv[0]);
        if (set_command(project, REVISION_HEAD, error) < 0)
            return -1;
    }
    notice(&project->options.notices, "building the head");
    if (build(project, REVISION_HEAD, plugin_argument, error) < 0)
        return error_set(error,
                         "on the head, %s\nThe command runs at the root of the repository, and the "
                         "program's path starts there.",
                         error->message);
    return 0;
}

static int copy_file(const char *from, const char *to, mode_t mode, struct error *error)
{
    char *folder = path_parent(to);
    struct buffer content = {0};
    bool failed = folder_create(folder, error) < 0 ||
                  file_read(from, SOURCE_LIMIT, &content, error) < 0 ||
                  file_replace(to, NULL, buffer_bytes(&content), error) < 0 ||
                  (chmod(to, mode) < 0 && error_errno(error, "cannot write %s", to));

    buffer_free(&content);
    free(folder);
    return failed ? -1 : 0;
}

static int carry(const char *name, const char *from_root, const char *to_root, struct error *error)
{
    char *joined = *name == '/' ? string_copy(name) : path_join(from_root, name);
    char *paths[] = {path_absolute(joined), NULL};
    FTS *walk = file_exists(paths[0]) && path_below(paths[0], from_root)
                    ? fts_open(paths, FTS_LOGICAL | FTS_NOCHDIR, NULL)
                    : NULL;
    int status =
        walk ? 0
             : error_set(error, "the repository has no %s to carry\nName it relative to the root.",
                         name);

    for (FTSENT *entry; status == 0 && (entry = fts_read(walk));) {
        char *to = path_join(to_root, path_below(entry->fts_path, from_root));

        if (entry->fts_info == FTS_F)
            status = copy_file(entry->fts_path, to, entry->fts_statp->st_mode & 0777, error);
        free(to);
    }
    if (walk)
        fts_close(walk);
    free(paths[0]);
    free(joined);
    return status;
}

/* The tree has the name of the user's, since a build may depend on that. */
static int make_scratch(struct project *project, struct error *error)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = path_join(parent && *parent ? parent : "/tmp", "gimlet-base-XXXXXX");

    if (mkdtemp(pattern)) {
        project->scratch = path_absolute(pattern);
        project->roots[REVISION_BASE] = string_format(
            "%s/tree/%s", project->scratch,
            *path_base(project->change->root) ? path_base(project->change->root) : "root");
    } else {
        error_format_errno(error, "cannot create the folder %s", pattern);
        error_format(error, "%s\nSet TMPDIR to a folder that you can write to.", error->message);
    }
    free(pattern);
    return project->scratch ? 0 : -1;
}

int project_start_base(struct project *project, struct error *error)
{
    if (make_scratch(project, error) < 0 || set_command(project, REVISION_BASE, error) < 0)
        return -1;
    notice(&project->options.notices, "building the base, %.12s", project->base_name);
    if (checkout_create(project->change->root, project->base_name, project->roots[REVISION_BASE],
                        error) < 0)
        return -1;
    array_each(name, &project->options.carried)
        if (carry(*name, project->change->root, project->roots[REVISION_BASE], error) < 0)
            return -1;
    return 0;
}

bool project_base_is_done(struct project *project)
{
    return project->scratch != NULL;
}

int project_await_base(struct project *project, struct error *error)
{
    if (build(project, REVISION_BASE, NULL, error) < 0)
        return error_set(error, "on the base, %s\n" BASE_REMEDY, error->message);
    return 0;
}

void project_configure(const struct project *project, const struct project_program *program,
                       enum revision revision, struct campaign_options *options)
{
    options->target.argv = program->argv[revision].items;
    options->target.directory = project->roots[revision];
    options->target.trace = TRACE_PLUGIN;
}
