/* Runs the entry as it is, to learn what it covers and how long its mutants may take. */
#include "fuzzer/stages/stage.h"

/* A mutant that takes far longer than most is stopped early, and goes to the hang queue. */
static uint64_t adaptive_timeout(const struct search *search, uint64_t parent_time)
{
    uint64_t limit = target_time_limit(search->target);
    uint64_t ample =
        MAX(TIMEOUT_IN_RUNS * (uint64_t)search->run_time, TIMEOUT_IN_PARENTS * parent_time);

    /* A hang already depends on the clock, so after one there is no exact repeat to protect. */
    if ((search_counts_runs(search) && !search->has_timed_out) ||
        !search_uses(search, "adaptive-timeout"))
        return limit;
    return MIN(limit, MAX(LEAST_TIMEOUT, ample));
}

static int calibrate(void *self, struct turn *turn, struct error *error)
{
    uint64_t start = clock_now();

    (void)self;
    if (evaluator_measure(turn->evaluator, turn->request.test, &turn->parent, error) < 0)
        return -1;
    turn->request.time_limit = adaptive_timeout(turn->search, clock_now() - start);
    techniques_tell(turn->evaluator->feedbacks, note_turn, turn->search, turn->entry,
                    &turn->parent);
    return 0;
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    double *mean = &turn->search->run_time;
    /* One slow entry would lengthen every turn and timeout, and so let in slower ones still. */
    double most = RUN_TIME_RISE * MAX(*mean, (double)MILLISECOND);

    (void)self, (void)child, (void)error;
    if (run->outcome == OUTCOME_DONE && !run->is_void)
        *mean += (MIN((double)run->duration / run->runs, most) - *mean) / RUN_TIME_MEMORY;
    return 0;
}

const struct stage stage_calibrate = {
    .switches = "adaptive-timeout",
    .run = calibrate,
    .note_batch = note_batch,
};
