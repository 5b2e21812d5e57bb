/*
 * Runs that may have leaked. A harness's run is a suspect if it allocates more than it frees, and
 * a run of a program with a main() of its own is, unless its globals hold all that it has not
 * freed. Most only fill a cache, so LeakSanitizer is asked. That is slow, and an old leak can make
 * every run a suspect, so those that cover something new wait in a queue with a budget of its own.
 */
#include <stdlib.h>

#include "fuzzer/exec/guidance.h"
#include "fuzzer/oracles/oracle.h"

struct queue {
    ARRAY(struct owned_case) cases;
    uint32_t checked;
};

struct leak_suspects {
    struct queue in_change, others;
    struct table edges; /* that some suspect has covered */
    struct footprint footprint;
    uint64_t time_spent, end_of_overtime;
    bool has_had_run;
};

static void queue_free(struct queue *queue)
{
    array_each(test, &queue->cases)
        case_free(test);
    array_free(&queue->cases);
}

static void suspects_close(void *self)
{
    struct leak_suspects *suspects = self;

    queue_free(&suspects->in_change);
    queue_free(&suspects->others);
    table_free(&suspects->edges);
    footprint_free(&suspects->footprint);
}

static void prepare(void *self, struct confirmer *confirmer, struct request *request)
{
    (void)self;
    request->watch_leaks =
        target_checks_leaks(confirmer->search->target) && confirmer_has_time(confirmer);
}

/* Returns whether the run covers something that no earlier suspect did. */
static bool enqueue_if_new(struct leak_suspects *suspects, const struct confirmer *confirmer,
                           const struct run *run)
{
    struct footprint *footprint = &suspects->footprint;
    struct owned_case test = {0};
    bool is_new = !suspects->has_had_run;

    suspects->has_had_run = true;
    confirmer_footprint(confirmer, run, footprint);
    /* A way out of a function is new again when the run has been through the change. */
    array_each(edge, &footprint->edges)
        is_new |= table_add(&suspects->edges, 2 * (uint64_t)*edge + !footprint->changed.count);
    if (!is_new)
        return false;
    case_assign(&test, run->test);
    array_push(&(footprint->changed.count ? &suspects->in_change : &suspects->others)->cases, test);
    return true;
}

static bool has_waiting(const struct queue *queue)
{
    return queue->checked < queue->cases.count;
}

static bool is_beside_aim(const struct leak_suspects *suspects, const struct search *search)
{
    return executor_watched(search->executor).count && !has_waiting(&suspects->in_change);
}

static bool is_due(const struct leak_suspects *suspects, const struct search *search)
{
    uint64_t checks = suspects->in_change.checked + suspects->others.checked;
    uint64_t share = is_beside_aim(suspects, search) ? UNAIMED_LEAK_SHARE : LEAK_SHARE;

    if (search_counts_runs(search))
        return checks < FREE_CHECKS + search_runs(search) / RUNS_PER_CHECK / share;
    return suspects->time_spent <
           CHECK_ALLOWANCE_MS * MILLISECOND + (clock_now() - search->started) / share;
}

static bool gets_overtime(struct leak_suspects *suspects, const struct search *search)
{
    if (search_is_cut_short(search))
        return false;
    if (!suspects->end_of_overtime)
        suspects->end_of_overtime =
            (search->deadline ? search->deadline : clock_now()) + LONGEST_OVERTIME;
    if (search_counts_runs(search) || clock_now() <= suspects->end_of_overtime)
        return true;
    if (!is_beside_aim(suspects, search))
        notice(&search->options->target.notices,
               "there was no time to check every new input for leaks\nFuzz for longer.");
    return false;
}

static struct queue *next_queue(struct leak_suspects *suspects)
{
    if (has_waiting(&suspects->in_change))
        return &suspects->in_change;
    return has_waiting(&suspects->others) ? &suspects->others : NULL;
}

static int check_next(struct leak_suspects *suspects, struct confirmer *confirmer,
                      struct error *error)
{
    struct queue *queue = next_queue(suspects);
    struct owned_case *test = &queue->cases.items[queue->checked++];
    uint64_t start = clock_now();
    int failed = confirm_on_own_budget(confirmer, case_view(test), error);

    case_free(test);
    suspects->time_spent += clock_now() - start;
    return MIN(failed, 0);
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct leak_suspects *suspects = self;
    const struct target *target = confirmer->search->target;

    if (!target_checks_leaks(target))
        return 0;

    /* The start-up may have leaked, which any run shows. */
    bool is_suspect = run->unbalanced ||
                      (target->handshake.style == STYLE_FORK && !run->cannot_leak) ||
                      !suspects->has_had_run;

    if (run->is_single && run->outcome == OUTCOME_DONE && is_suspect &&
        enqueue_if_new(suspects, confirmer, run))
        return is_due(suspects, confirmer->search) ? check_next(suspects, confirmer, error) : 0;
    if (!run->unbalanced || !confirmer_has_time(confirmer))
        return 0;
    return MIN(confirm_by_replay(confirmer, run->test, error), 0);
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    struct leak_suspects *suspects = self;
    const struct search *search = confirmer->search;

    (void)harmless;
    if (!next_queue(suspects) || !target_checks_leaks(search->target) ||
        !(is_last ? gets_overtime(suspects, search) : is_due(suspects, search)))
        return 0;
    return check_next(suspects, confirmer, error) < 0 ? -1 : 1;
}

const struct oracle oracle_leak = {
    .size = sizeof(struct leak_suspects),
    .close = suspects_close,
    .prepare = prepare,
    .examine = examine,
    .catch_up = catch_up,
};
