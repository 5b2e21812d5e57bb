/*
 * Lets an input grow far past the usual limit, where deep recursion and narrow counters fail. A
 * piece of the entry is repeated a little. If that makes some edge run as often, and none has been
 * tried for that edge before, the piece is repeated until the input is as long as it may get.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/observations.h"
#include "fuzzer/stages/stage.h"
#include "runtime/mutate/mutate.h"

struct growth {
    uint8_t *data;      /* room for LARGEST_GROWTH bytes */
    struct table tried; /* the slots that a piece has been grown for */
    index_array features;
    struct share share;
};

static void growth_close(void *self)
{
    struct growth *growth = self;

    free(growth->data);
    table_free(&growth->tried);
    array_free(&growth->features);
}

static bool has_new_edge(const struct growth *growth, const struct corpus *corpus)
{
    array_each(feature, &growth->features)
        if (FEATURE_SLOT(*feature) < COUNTER_LIMIT &&
            !corpus->pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)])
            return true;
    return false;
}

/*
 * Returns 1 if the run ended normally. A long input may well be slow or take much memory, so only a
 * crash goes to the oracles. It is costly to mutate too, so only a new edge keeps it.
 */
static int try_copies(struct growth *growth, struct turn *turn, struct mutator mutator,
                      uint32_t copies, struct run *run, struct error *error)
{
    struct search *search = turn->search;
    struct request request = {COMMAND_RUN, .test = turn->request.test,
                              .time_limit = MIN(GROWTH_TIMEOUT, target_time_limit(search->target))};
    struct bytes *input = &request.test.input;

    if (!turn_may_run(turn))
        return 0;
    memcpy(growth->data, input->data, input->size);
    input->data = growth->data;
    input->size =
        mutate_repeat(mutator, copies, growth->data, (uint32_t)input->size, LARGEST_GROWTH);
    if (executor_run(search->executor, &request, run, error) < 0)
        return -1;
    search->stats.execs++;

    bool is_usable = !run->is_void && run->outcome == OUTCOME_DONE;

    if (is_usable)
        executor_features(search->executor, &growth->features);
    if ((is_usable ? has_new_edge(growth, &search->corpus) : run->outcome == OUTCOME_CRASH) &&
        turn_may_run(turn) &&
        keep_if_interesting(turn->evaluator, request.test, FROM_MUTATION, error) < 0)
        return -1;
    return is_usable;
}

/* Whether the last run took an edge very often, for the first time in this stage. */
static bool has_new_loop(struct growth *growth)
{
    bool is_new = false;

    array_each(feature, &growth->features)
        if (FEATURE_SLOT(*feature) < COUNTER_LIMIT && FEATURE_BIT(*feature) == 1 << 7)
            is_new |= table_add(&growth->tried, FEATURE_SLOT(*feature));
    return is_new;
}

static int grow_piece(struct growth *growth, struct turn *turn, struct error *error)
{
    static const uint32_t copies[] = {GROWTH_COPIES};
    struct search *search = turn->search;
    struct mutator mutator = {{rng_next(&search->rng)}, search->corpus.pool, turn->hints};
    struct run run;
    int status = try_copies(growth, turn, mutator, copies[0], &run, error);

    if (status <= 0 || (search->aim && !run.targeted) || !has_new_loop(growth))
        return MIN(status, 0);
    for (size_t i = 1; i < COUNT_OF(copies) && status > 0; i++)
        status = try_copies(growth, turn, mutator, copies[i], &run, error);
    return MIN(status, 0);
}

static int grow(void *self, struct turn *turn, struct error *error)
{
    struct growth *growth = self;
    const struct search *search = turn->search;
    int status = 0;

    if (search->options->max_size || turn->request.test.input.size > LARGEST_GROWING_ENTRY ||
        (search->aim && turn->parent.seen_map != SEEN_TARGETED) ||
        !turn_affords(turn, "growth", &growth->share, GROWTH_SHARE))
        return 0;
    if (!growth->data)
        growth->data = memory_zeroed(LARGEST_GROWTH, 1);
    for (uint32_t i = 0; i < GROWTH_PIECES && status == 0; i++)
        status = grow_piece(growth, turn, error);
    turn_charge(turn, &growth->share);
    return status;
}

const struct stage stage_growth = {
    .switches = "growth",
    .size = sizeof(struct growth),
    .close = growth_close,
    .run = grow,
};
