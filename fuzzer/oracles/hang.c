/*
 * Mutants that the adaptive timeout stopped. Each may be a hang, but finding out takes as long as
 * thousands of runs, so one for each place waits in a queue until there is time.
 */
#include <stdlib.h>

#include "fuzzer/oracles/oracle.h"

struct suspect {
    struct owned_case test;
    uint32_t checks; /* of inputs that were stopped in the same place */
    bool waiting, swelled;
};

struct hang_queue {
    ARRAY(struct suspect) suspects;
    struct table by_place;
    struct fault glimpse;
    struct footprint footprint;
    uint64_t time_spent, end_of_overtime;
};

static void queue_close(void *self)
{
    struct hang_queue *queue = self;

    array_each(suspect, &queue->suspects)
        case_free(&suspect->test);
    array_free(&queue->suspects);
    table_free(&queue->by_place);
    fault_free(&queue->glimpse);
    footprint_free(&queue->footprint);
}

/* An old loop may hang for a new reason, so each way through the changed code is a place too. */
static uint64_t place_of(const struct fault *glimpse, const struct footprint *footprint)
{
    uint64_t place = glimpse->variant;

    array_each(slot, &footprint->changed)
        place = hash_combine(place, *slot);
    return place;
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct hang_queue *queue = self;

    (void)error;
    if (!run->stopped_early)
        return 0;
    confirmer_glimpse(confirmer, run, &queue->glimpse);
    confirmer_footprint(confirmer, run, &queue->footprint);

    const struct fault *glimpse = &queue->glimpse;

    if (glimpse->site != NONE && !routes_want(&confirmer->routes, glimpse, &queue->footprint))
        return 0;

    uint64_t place = place_of(glimpse, &queue->footprint);
    uint32_t index = table_get(&queue->by_place, place);

    if (index == NONE) {
        table_put(&queue->by_place, place, index = queue->suspects.count);
        array_push(&queue->suspects, {0});
    }

    struct suspect *suspect = &queue->suspects.items[index];

    case_assign(&suspect->test, run->test);
    suspect->swelled = run->swelled;
    suspect->waiting = true;
    return 0;
}

/* One that fills memory is mostly a large allocation, and takes the longest to check. */
static uint32_t rank(const struct suspect *suspect)
{
    return 2 * suspect->checks + suspect->swelled;
}

static struct suspect *least_checked(const struct hang_queue *queue)
{
    struct suspect *best = NULL;

    array_each(suspect, &queue->suspects)
        if (suspect->waiting && (!best || rank(suspect) < rank(best)))
            best = suspect;
    return best;
}

static bool is_due(const struct hang_queue *queue, const struct search *search,
                   const struct suspect *suspect)
{
    uint64_t needed = queue->time_spent + target_time_limit(search->target);

    return clock_now() - search->started >=
           needed * (rank(suspect) ? LATER_HANG_SHARE : FIRST_HANG_SHARE);
}

/* At the end, the places that have had no check get a little while. */
static bool gets_overtime(struct hang_queue *queue, const struct search *search,
                          const struct suspect *suspect)
{
    if (suspect->checks || search_is_cut_short(search))
        return false;
    if (!queue->end_of_overtime)
        queue->end_of_overtime =
            clock_now() + TIMEOUTS_OF_OVERTIME * target_time_limit(search->target);
    if (clock_now() <= queue->end_of_overtime)
        return true;
    notice(&search->options->target.notices,
           "there was no time to check every slow input for a hang\n"
           "Fuzz for longer, or lower --timeout.");
    return false;
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    struct hang_queue *queue = self;
    const struct search *search = confirmer->search;
    struct suspect *suspect = least_checked(queue);

    if (!suspect ||
        !(is_last ? gets_overtime(queue, search, suspect) : is_due(queue, search, suspect)))
        return 0;

    uint64_t start = clock_now();
    int failed = confirm_on_own_budget(confirmer, case_view(&suspect->test), error);
    uint64_t time = clock_now() - start;

    suspect->waiting = false;
    suspect->checks++;
    /* One that proves harmless may still cover something new, and then runs once more. */
    if (!confirmer->has_shown_end && time < target_time_limit(search->target) / 2)
        *harmless = case_view(&suspect->test);
    queue->time_spent += harmless->input.data ? 2 * time : time;
    return failed < 0 ? -1 : 1;
}

const struct oracle oracle_hang = {
    .size = sizeof(struct hang_queue),
    .close = queue_close,
    .examine = examine,
    .catch_up = catch_up,
};
