#include "miner/cycle.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "fuzzer/exec/executor.h"

#define REBUILD_REMEDY                                                                             \
    "The command must compile every source anew, with $CC and $CXX, as make -B does."
#define SHORTEST_STAGE (100 * MILLISECOND)
#define USUAL_PLATEAU (60 * SECOND)

enum {
    PLATEAUS_PER_CAMPAIGN = 20,
    /* The first stage takes at most this part of the limits, so that the checks get their turn. */
    FIRST_STAGE_DIVISOR = 3,
};

static const struct notices *notices_of(const struct cycle *cycle)
{
    return &cycle->campaign.target.notices;
}

static uint64_t first_plateau(const struct cycle *cycle)
{
    uint64_t limit = cycle->campaign.time_limit;

    if (cycle->plateau)
        return cycle->plateau;
    return limit ? MIN(USUAL_PLATEAU, limit / PLATEAUS_PER_CAMPAIGN + 1) : USUAL_PLATEAU;
}

/* A time limit of 0 would be none, so the least that is left is a nanosecond. */
static void spend(struct campaign_options *limits, const struct stats *stats)
{
    uint64_t time = (uint64_t)((stats->seconds - stats->earlier_seconds) * (double)SECOND);

    if (limits->time_limit)
        limits->time_limit -= MIN(time, limits->time_limit - 1);
    if (limits->run_limit != NO_RUN_LIMIT)
        limits->run_limit -= MIN(stats->execs - stats->earlier_execs, limits->run_limit);
}

static bool is_interrupted(const struct cycle *cycle)
{
    return cycle->campaign.interrupted && *cycle->campaign.interrupted;
}

static bool is_over(const struct cycle *cycle)
{
    const struct campaign_options *options = &cycle->campaign;

    return (options->time_limit && options->time_limit < SHORTEST_STAGE) || !options->run_limit ||
           is_interrupted(cycle) || (options->stop_on_finding && cycle->stats.findings);
}

/* Fuzzes for up to a part of what is left. */
static int fuzz_stage(struct cycle *cycle, uint64_t plateau, uint64_t divisor, struct error *error)
{
    struct campaign_options options = cycle->campaign;

    options.time_limit = (options.time_limit + divisor - 1) / divisor;
    options.run_limit /= options.run_limit == NO_RUN_LIMIT ? 1 : divisor;
    options.plateau = plateau;
    if (cycle->fuzz(options, &cycle->stats, error) < 0)
        return -1;
    spend(&cycle->campaign, &cycle->stats);
    return 0;
}

static int build_learning(const struct cycle *cycle, struct error *error)
{
    notice(notices_of(cycle), "building with probes");
    return cycle->build(cycle->context, "learn", error);
}

static char *invariants_path(const struct cycle *cycle)
{
    char *folder = path_absolute(cycle->campaign.folder);
    char *path = path_join(folder, INVARIANTS_NAME);

    free(folder);
    return path;
}

/* The seeds count too: a small program's corpus holds too few of them to support anything. */
static int mine_corpus(const struct cycle *cycle, struct error *error)
{
    const struct campaign_options *campaign = &cycle->campaign;
    struct mine_options options = {
        .target = campaign->target,
        .policy = cycle->policy,
        .change = campaign->change,
        .may_learn_nothing = true,
        .jobs = campaign->jobs,
        .interrupted = campaign->interrupted,
        .progress = cycle->progress,
    };
    char *path = invariants_path(cycle);
    struct mine_figures figures = {0};
    struct store store;

    store_init(&store, campaign->folder, campaign->corpus_folder);
    array_push(&options.folders, store.corpus);
    array_each(folder, &campaign->seed_folders)
        array_push(&options.folders, *folder);

    int status = mine_to_file(&options, path, &figures, error);

    if (status < 0 && figures.lacks_probes)
        error_format(error, "%s has no probes after the build command\n" REBUILD_REMEDY,
                     campaign->target.argv[0]);
    array_free(&options.folders);
    store_free(&store);
    free(path);
    return status;
}

static char *checking_argument(const struct cycle *cycle)
{
    char *path = invariants_path(cycle), *argument = string_format("invariants=%s", path);

    free(path);
    return argument;
}

static int fuzz_for_corpus(struct cycle *cycle, struct error *error)
{
    notice(notices_of(cycle), "fuzzing for a corpus to learn from");
    return fuzz_stage(cycle, first_plateau(cycle), FIRST_STAGE_DIVISOR, error);
}

int cycle_learn(struct cycle *cycle, char **argument, struct error *error)
{
    if (fuzz_for_corpus(cycle, error) < 0 || mine_corpus(cycle, error) < 0)
        return -1;
    *argument = checking_argument(cycle);
    return 0;
}

int cycle_check_rebuilt(const struct target *target, struct error *error)
{
    if (!target->program.probes.observed.blocks.count)
        return 0;
    return error_set(error, "%s is still a learning build after the build command\n" REBUILD_REMEDY,
                     target->options.argv[0]);
}

static int build_checking(const struct cycle *cycle, struct error *error)
{
    char *argument = checking_argument(cycle);
    struct target_options quiet = cycle->campaign.target;
    struct target *target = NULL;

    notice(notices_of(cycle), "building with checks");
    quiet.notices = (struct notices){0};

    bool failed = cycle->build(cycle->context, argument, error) < 0 ||
                  !(target = target_inspect(&quiet, error)) ||
                  cycle_check_rebuilt(target, error) < 0;

    target_close(target);
    free(argument);
    return failed ? -1 : 0;
}

static int fuzz_with_checks(struct cycle *cycle, uint64_t plateau, struct error *error)
{
    uint64_t left = cycle->campaign.time_limit;
    /* There is no point in learning again just before the end. */
    bool is_last = left && left < 4 * plateau;

    return build_checking(cycle, error) < 0 ? -1
                                            : fuzz_stage(cycle, is_last ? 0 : plateau, 1, error);
}

static int begin(struct cycle *cycle, struct error *error)
{
    if (folder_create(cycle->campaign.folder, error) < 0 || build_learning(cycle, error) < 0 ||
        fuzz_for_corpus(cycle, error) < 0)
        return -1;
    return is_over(cycle) ? 0 : mine_corpus(cycle, error);
}

/* Each stage is twice as patient as the last, so builds take an ever smaller share of the time. */
static int go_round(struct cycle *cycle, bool resumes, struct error *error)
{
    uint64_t plateau = first_plateau(cycle);

    if (!resumes && begin(cycle, error) < 0)
        return -1;
    while (!is_over(cycle)) {
        if (fuzz_with_checks(cycle, plateau *= 2, error) < 0)
            return -1;
        if (!is_over(cycle) && (build_learning(cycle, error) < 0 || mine_corpus(cycle, error) < 0))
            return -1;
    }
    return 0;
}

int cycle_run(struct cycle *cycle, struct error *error)
{
    char *path = invariants_path(cycle);
    int status = go_round(cycle, file_exists(path) && cycle->campaign.run_limit, error);

    free(path);
    /* An interruption that cuts a build or the miner short is no failure. */
    return is_interrupted(cycle) ? 0 : status;
}
