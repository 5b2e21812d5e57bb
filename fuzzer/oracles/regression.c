/*
 * A run that fails where others have is passed over as known, but it may be a new way to an old
 * line. If the base takes the same test case without harm, it is set aside for the verdict.
 */
#include <stdlib.h>

#include "common/base/file.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/oracles/oracle.h"

enum {
    /* Each costs the verdict a replay on both sides, and a hang costs its whole timeout. */
    MOST_SUSPECTS = 64,
    MOST_SLOW_SUSPECTS = 2,
    SUSPECTS_PER_PLACE = 4,
};

struct regressions {
    struct target *base;
    struct executor *executor;
    struct fault glimpse;
    struct table paths;  /* sets of edges that have been tried on the base */
    struct table places; /* how many suspects each has */
    index_array features;
    uint64_t tries, time_spent;
    uint32_t suspects, slow_suspects;
};

static void regressions_close(void *self)
{
    struct regressions *regressions = self;

    executor_free(regressions->executor);
    target_close(regressions->base);
    fault_free(&regressions->glimpse);
    table_free(&regressions->paths);
    table_free(&regressions->places);
    array_free(&regressions->features);
}

static bool has_time(const struct regressions *regressions, const struct search *search)
{
    if (regressions->tries < FREE_BASE_TRIES)
        return true;
    if (search_counts_runs(search))
        return regressions->tries <
               FREE_BASE_TRIES + search_runs(search) / RUNS_PER_CHECK / BASE_TRIES_SHARE;
    return regressions->time_spent < (clock_now() - search->started) / BASE_TRIES_SHARE;
}

/* A path that has been tried gets further tries, since a value can make the difference. */
static bool is_worth_trying(struct regressions *regressions, const struct search *search)
{
    uint64_t path = 0;

    executor_features(search->executor, &regressions->features);
    array_each(feature, &regressions->features)
        path = FEATURE_SLOT(*feature) < COUNTER_LIMIT ? hash_combine(path, FEATURE_SLOT(*feature))
                                                      : path;
    return (table_add(&regressions->paths, path) && regressions->paths.count < FREE_BASE_TRIES) ||
           has_time(regressions, search);
}

/* Returns 1 if the base takes it without harm. */
static int try_on_base(struct regressions *regressions, const struct search *search,
                       const struct run *failed, struct error *error)
{
    struct request request = {COMMAND_RUN, failed->test,
                              .time_limit = failed->stopped_early ? LEAST_TIMEOUT / 4 : 0};
    struct run run;

    if (!regressions->base && (!(regressions->base = target_open(search->options->base, error)) ||
                               !(regressions->executor = executor_create(
                                     regressions->base, (struct executor_plan){0}, error)) ||
                               executor_start(regressions->executor, error) < 0))
        return -1;

    uint64_t start = clock_now();

    if (executor_run(regressions->executor, &request, &run, error) < 0)
        return -1;
    regressions->tries++;
    regressions->time_spent += clock_now() - start;
    return !run.is_void && !run_failed(&run) && !(run.unbalanced && !run_failed(failed));
}

static int set_aside(const struct confirmer *confirmer, struct test_case test, struct error *error)
{
    char name[HASH_NAME_SIZE];

    case_name(test, name);

    char *folder = path_join(confirmer->store->root, SUSPECTS_FOLDER),
         *path = path_join(folder, name);
    int status = folder_create(folder, error) < 0
                     ? -1
                     : case_write(path, confirmer->store->staging, test, error);

    free(path);
    free(folder);
    return status;
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct regressions *regressions = self;
    const struct search *search = confirmer->search;
    bool is_slow = run->outcome == OUTCOME_TIMEOUT || run->outcome == OUTCOME_MEMORY;

    if (!search->options->base || !search->stats.findings ||
        (!run_failed(run) && !run->unbalanced) || regressions->suspects == MOST_SUSPECTS ||
        (is_slow && regressions->slow_suspects == MOST_SLOW_SUSPECTS))
        return 0;
    regressions->glimpse.variant = 0;
    if (run_failed(run))
        confirmer_glimpse(confirmer, run, &regressions->glimpse);

    uint32_t count = table_get(&regressions->places, regressions->glimpse.variant) + 1;
    /* A leak has no place until it is replayed. */
    bool has_room = count < SUSPECTS_PER_PLACE || (!run_failed(run) && count < MOST_SUSPECTS / 2);
    int is_suspect = has_room && is_worth_trying(regressions, search)
                         ? try_on_base(regressions, search, run, error)
                         : 0;

    if (is_suspect <= 0)
        return is_suspect;
    table_put(&regressions->places, regressions->glimpse.variant, count);
    regressions->suspects++;
    regressions->slow_suspects += is_slow;
    return set_aside(confirmer, run->test, error);
}

const struct oracle oracle_regression = {
    .size = sizeof(struct regressions),
    .close = regressions_close,
    .examine = examine,
};
