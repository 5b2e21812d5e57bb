#include "ci/drafting.h"

#include <stdlib.h>

#include "ci/kept_draft.h"
#include "ci/project/tree/kinds.h"
#include "ci/rounds.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "harness/callees.h"
#include "harness/harness.h"

/* Of the user's limits. The first look shows which lines the project's programs do not call. */
#define FIRST_LOOK 0.25
#define LEAST_SHARE 0.25
/* Less time than this yields no draft for a real library. */
#define LEAST_DRAFTING_TIME (4 * SECOND)
/* Where there is no other program, drafting is part of the build, and is worth this much. */
#define BUILD_DRAFTING_TIME (30 * SECOND)

struct drafting {
    trial_array *trials;
    const struct ci_options *options;
    struct project *project;
    string_array called; /* changed functions that the project's programs lead to; borrowed */
};

/* Whether the draft could link the file, and the program does not. */
static bool is_unlinked(const struct source *source)
{
    return !source->in_program && path_is_unit(source->name) && !path_is_auxiliary(source->name);
}

/* Before any input has run, only a chain of calls by name rules out a line that is not called. */
static bool calls_whole_change(const struct trial *trial)
{
    const struct program *program = &trial->head.target->program;
    bool *is_called = callees_from_entry(program), calls = true;

    array_each(mark, &trial->marks.list)
        calls &= is_called[program->map.blocks.items[mark->block].function];
    array_each(source, &trial->marks.sources.all)
        calls &= !(*source)->changed || !is_unlinked(*source);
    free(is_called);
    return calls;
}

static bool may_need_draft(const struct drafting *drafting)
{
    array_each(trial, drafting->trials)
        if ((*trial)->cannot_start || calls_whole_change(*trial))
            return false;
    return project_library(drafting->project);
}

static bool is_linked(const trial_array *trials, const char *file)
{
    array_each(trial, trials)
        array_each(source, &(*trial)->marks.sources.all)
            if ((*source)->changed && !is_unlinked(*source) && strcmp((*source)->name, file) == 0)
                return true;
    return false;
}

static enum line_state best_state(const trial_array *trials, const struct verdict_line *line)
{
    enum line_state best = line->state;

    array_each(trial, trials)
        array_each(other, &(*trial)->verdict.lines)
            if (other->line == line->line && other->state < best &&
                other->is_deletion == line->is_deletion && strcmp(other->file, line->file) == 0)
                best = other->state;
    return best;
}

/* The part of the library's changed lines that no program leads to. */
static double find_uncalled(struct drafting *drafting)
{
    uint32_t uncalled = 0, all = 0;

    array_each(line, &drafting->trials->items[0]->verdict.lines) {
        enum line_state state = best_state(drafting->trials, line);

        if (line->is_test || state == LINE_NO_CODE ||
            (state == LINE_NOT_COMPILED && is_linked(drafting->trials, line->file)))
            continue;
        all++;
        uncalled += state >= LINE_NOT_CALLED;
    }
    array_each(trial, drafting->trials)
        array_each(line, &(*trial)->verdict.lines)
            if (line->state < LINE_NOT_CALLED && line->function)
                array_push(&drafting->called, line->function);
    return uncalled ? (double)uncalled / all : 0;
}

/* A draft that git showed would pass for one of the project's harnesses in the next run. */
static int make_folder(const char *path, struct error *error)
{
    char *folder = path_parent(path), *ignored = path_join(folder, ".gitignore");
    bool failed = folder_create(folder, error) < 0 ||
                  file_replace(ignored, NULL, text_bytes("*\n"), error) < 0;

    free(ignored);
    free(folder);
    return failed ? -1 : 0;
}

/* With nothing else to fuzz, a draft that misses the change still lets the run say which lines it
   could not test. */
static int draft_or_widen(struct harness_options options, struct harness_result *result,
                          struct error *error)
{
    uint64_t start = clock_now();
    int status = harness_draft(&options, result, error);
    uint64_t used = MIN(clock_now() - start, options.time_limit);

    if (status == 0 || options.needs_change || *options.interrupted)
        return status;
    harness_result_free(result);
    options.change = NULL;
    options.time_limit = MAX(options.time_limit - used, LEAST_DRAFTING_TIME);
    return harness_draft(&options, result, error);
}

static int save_draft(const struct drafting *drafting, const char *path, uint64_t time_limit,
                      struct error *error)
{
    const struct project_options *project = &drafting->options->project;
    const struct project_library *library = project_library(drafting->project);
    const struct harness_options options = {
        .tools = project->tools,
        .headers = library->headers,
        .guesses_headers = true,
        .include_folders = library->include_folders,
        .definitions = library->definitions,
        .libraries = library->libraries,
        .seed_folders = drafting->options->campaign.seed_folders.count
                            ? drafting->options->campaign.seed_folders
                            : library->seed_folders,
        .example_folders = library->example_folders,
        .change = drafting->project->change,
        .tested_functions = drafting->called,
        .needs_change = drafting->trials->count,
        .time_limit = time_limit,
        .output = path,
        .interrupted = project->interrupted,
    };
    struct harness_result result = {0};
    int status = make_folder(path, error) < 0 ? -1 : draft_or_widen(options, &result, error);

    if (status == 0)
        notice(&project->notices, "the draft calls %u public function%s, and is saved as %s",
               result.calls.count, result.calls.count == 1 ? "" : "s", path);
    harness_result_free(&result);
    return status;
}

static int add_new_draft(const struct drafting *drafting, const char *path, uint64_t time_limit,
                         struct trial *trial, struct error *error)
{
    const struct project_program *program = NULL;

    notice(&drafting->options->project.notices, "%s, so one is drafted, in up to %.0f s %s",
           drafting->trials->count ? "no harness calls some of the change"
                                   : "the project has no harness",
           clock_seconds(time_limit), drafting->trials->count ? "of the time" : "before fuzzing");
    if (save_draft(drafting, path, time_limit, error) == 0)
        program = project_add_draft(drafting->project, path, error);
    if (!program || trial_open(trial, drafting->options, drafting->project, program, error) < 0)
        return -1;
    return kept_draft_note(trial, error);
}

static int add_draft(const struct drafting *drafting, uint64_t time_limit, struct trial *trial,
                     struct error *error)
{
    char *path = path_join(drafting->options->campaign.folder, DRAFT_SOURCE);
    int status = 0;

    if (kept_draft_open(trial, drafting->options, drafting->project, path))
        notice(&drafting->options->project.notices,
               "%s was drafted for the same functions, and is used again", path);
    else
        status = add_new_draft(drafting, path, time_limit, trial, error);
    free(path);
    return status;
}

/* Takes over the trial, and appends it if it has tested something. */
static int keep_trial(trial_array *trials, struct trial *trial, int status, struct error *error)
{
    if (status == 0 && !trial->verdict.runs)
        status = error_set(error, "the draft ran no input");
    if (status == 0) {
        array_push(trials, trial);
        return 0;
    }
    trial_close(trial);
    free(trial);
    return -1;
}

static int try_draft_alone(const struct drafting *drafting, struct error *error)
{
    uint64_t time = drafting->options->campaign.time_limit;
    struct trial *trial = memory_zeroed(1, sizeof *trial);
    int status =
        add_draft(drafting, time ? BUILD_DRAFTING_TIME : DEFAULT_DRAFTING_TIME, trial, error);

    if (status < 0) {
        notice(&drafting->options->project.notices, "%s", error->message);
        project_refuse_no_program(drafting->project, error);
    } else {
        status = rounds_run(&(trial_array){&trial, 1, 1}, 1, error);
    }
    return keep_trial(drafting->trials, trial, status, error);
}

/* The part of the time limit that has passed since then. A limit on runs is not used up by time. */
static double share_since(const struct drafting *drafting, uint64_t start)
{
    uint64_t time = drafting->options->campaign.time_limit;

    return time ? (double)(clock_now() - start) / (double)time : 0;
}

/* Returns how much of its share it has used. */
static double try_draft_beside(const struct drafting *drafting, double share)
{
    uint64_t start = clock_now(), time = drafting->options->campaign.time_limit;
    uint64_t limit = MAX((uint64_t)((double)time * share / 2), LEAST_DRAFTING_TIME);
    struct trial *trial = memory_zeroed(1, sizeof *trial);
    struct error error;
    int status = add_draft(drafting, time ? limit : DEFAULT_DRAFTING_TIME, trial, &error);

    if (status == 0)
        status = rounds_run(&(trial_array){&trial, 1, 1},
                            MAX(share - share_since(drafting, start), share / 3), &error);
    if (keep_trial(drafting->trials, trial, status, &error) == 0)
        return share;
    notice(&drafting->options->project.notices, "going on without a draft: %.*s",
           (int)strcspn(error.message, "\n"), error.message);
    return MIN(share_since(drafting, start), share);
}

static bool is_settled(const trial_array *trials)
{
    array_each(trial, trials)
        if ((*trial)->has_suspect && (*trial)->options->campaign.stop_on_finding)
            return true;
    return false;
}

static bool are_all_same(const trial_array *trials)
{
    array_each(trial, trials)
        if (!(*trial)->is_same)
            return false;
    return true;
}

/* The draft's share grows with the part of the change that only it can test. */
static int share_with_draft(struct drafting *drafting, struct error *error)
{
    uint32_t count = drafting->trials->count;

    if (rounds_look(drafting->trials, FIRST_LOOK, error) < 0)
        return -1;
    if (is_settled(drafting->trials))
        return 0;

    bool are_same = are_all_same(drafting->trials);
    double uncalled = find_uncalled(drafting), used = 0;
    double share = are_same ? 1 : LEAST_SHARE + (1 - FIRST_LOOK - LEAST_SHARE) * uncalled;

    if (uncalled > 0)
        used = try_draft_beside(drafting, share);
    return rounds_run(&(trial_array){drafting->trials->items, count, count},
                      is_settled(drafting->trials) ? 0 : MAX(1 - used, 0), error);
}

int drafting_run_rounds(trial_array *trials, const struct ci_options *options,
                        struct project *project, struct error *error)
{
    struct drafting drafting = {trials, options, project, .called = {0}};

    if (!trials->count)
        return try_draft_alone(&drafting, error);
    if (!options->project.may_draft || !may_need_draft(&drafting))
        return rounds_run(trials, 1, error);

    int status = share_with_draft(&drafting, error);

    array_free(&drafting.called);
    return status;
}
