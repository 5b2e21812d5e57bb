#include "ci/ci.h"

#include <stdlib.h>

#include "ci/drafting.h"
#include "ci/learning.h"
#include "ci/merge.h"
#include "ci/sameness.h"
#include "common/base/file.h"

static int open_trial(trial_array *trials, const struct ci_options *options,
                      struct project *project, const struct project_program *program,
                      struct error *error)
{
    struct trial *trial = memory_zeroed(1, sizeof *trial);

    array_push(trials, trial);
    return trial_open(trial, options, project, program, error);
}

static int open_trials(trial_array *trials, const struct ci_options *options,
                       struct project *project, struct error *error)
{
    if (project_build_head(project, options->uses_invariants ? "learn" : NULL, error) < 0)
        return -1;
    if (options->uses_invariants && project->programs.count != 1)
        return error_set(error,
                         "--invariants builds the head for one program, and there are %u\nName one "
                         "with --program.",
                         project->programs.count);
    array_each(program, &project->programs)
        if (open_trial(trials, options, project, *program, error) < 0)
            return -1;
    array_each(trial, trials)
        if (options->uses_invariants && (*trial)->marks.list.count &&
            learning_rebuild(*trial, error) < 0)
            return -1;
    return options->project.skips_base ? 0 : project_start_base(project, error);
}

static void close_trials(trial_array *trials)
{
    array_each(trial, trials) {
        trial_close(*trial);
        free(*trial);
    }
    array_free(trials);
}

/* One program among several that reads nothing is only named. A finding stands whatever was read,
   and may have ended the run before some program's turn. */
static int check_input_is_read(const trial_array *trials, struct error *error)
{
    uint32_t idle = 0, own = 0;

    array_each(trial, trials) {
        if ((*trial)->has_suspect && (*trial)->options->campaign.stop_on_finding)
            return 0;
        own += !(*trial)->program->is_draft;
    }
    array_each(trial, trials) {
        if ((*trial)->program->is_draft || (*trial)->has_suspect ||
            trial_check_input_is_read(*trial, error) == 0)
            continue;
        if (++idle == own)
            return -1;
        notice(&(*trial)->options->project.notices, "%s", error->message);
    }
    return 0;
}

static int try_programs(const struct ci_options *options, struct project *project,
                        struct verdict *verdict, struct error *error)
{
    trial_array trials = {0};
    int status = open_trials(&trials, options, project, error) < 0 ||
                         drafting_run_rounds(&trials, options, project, error) < 0
                     ? -1
                     : check_input_is_read(&trials, error);

    array_each(trial, &trials)
        status = status < 0 ? -1 : merge_trial(verdict, *trial, error);
    close_trials(&trials);
    return status;
}

static void list_prose(const struct change *change, struct verdict *verdict)
{
    array_each(file, &change->files)
        array_each(hunk, &file->hunks)
            range_each(line, hunk->added)
                array_push(&verdict->lines, {string_copy(file->path), string_copy(""), line,
                                             .state = LINE_NO_CODE, .obstacle = NONE});
}

static enum result result_of(const struct ci_options *options, const struct verdict *verdict)
{
    bool is_touched = false;

    array_each(finding, &verdict->findings)
        if (finding->fails)
            return RESULT_FAIL;
    differences_each(difference, kind, verdict)
        if (difference_fails(verdict, kind, difference))
            return RESULT_FAIL;
    array_each(program, &verdict->programs)
        is_touched |= !program->is_same;
    if (options->requires_reach && !(is_touched && verdict_is_reached(verdict)))
        return RESULT_NOT_REACHED;
    return is_touched ? RESULT_PASS : RESULT_UNTOUCHED;
}

static int decide(const struct ci_options *options, struct project *project,
                  struct verdict *verdict, struct error *error)
{
    struct store results;

    store_init(&results, verdict->folder, NULL);

    int status = store_create(&results, error);

    store_free(&results);
    verdict->base = string_copy(project->base_name);
    if (status == 0 && change_is_prose(project)) {
        notice(&options->project.notices, "%s is only prose, and touches no code",
               project->change->name);
        list_prose(project->change, verdict);
    } else if (status == 0) {
        status = try_programs(options, project, verdict, error);
    }
    verdict->result = result_of(options, verdict);
    /* A finding stands, whatever else was left out. */
    if (status == 0 && verdict->result != RESULT_FAIL)
        status = project_check_harnesses(project, error);
    if (status == 0 && verdict->result == RESULT_PASS && !verdict->runs)
        return error_set(error,
                         "no input ran, so there is no verdict\nAllow more with --time or --runs.");
    return status;
}

int ci_run(const struct ci_options *options, struct verdict *verdict, struct error *error)
{
    struct project_options wanted = options->project;
    struct project project;

    wanted.given_seeds = options->campaign.seed_folders;
    verdict->folder = string_copy(options->campaign.folder);
    verdict->fail_on = options->fail_on;
    verdict->accepted = &options->accepted;

    int status =
        project_open(&project, &wanted, error) < 0 ? -1 : decide(options, &project, verdict, error);

    if (*options->project.interrupted)
        status = error_set(error, "interrupted, so there is no verdict\n"
                                  "Run the same command again: it keeps what has been found.");
    project_close(&project);
    return status;
}
