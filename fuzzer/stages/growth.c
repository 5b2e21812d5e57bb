/*
 * Repeats a piece of the entry, as full tables, narrow counters and deep recursion need. It begins
 * with some tens of copies, and goes on while that pays, also far past the usual limit. It pays if
 * the input is kept or the stack gets deeper. The first piece that drives a loop goes all the way.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/observations.h"
#include "fuzzer/stages/stage.h"
#include "runtime/hooks.h"
#include "runtime/mutate/mutate.h"

struct growth {
    uint8_t *data;      /* room for LARGEST_GROWTH bytes */
    struct table tried; /* the slots that a piece has been grown for */
    index_array features;
    uint32_t deepest; /* the stack of any entry that has been grown */
    struct share share;
};

static void growth_close(void *self)
{
    struct growth *growth = self;

    free(growth->data);
    table_free(&growth->tried);
    array_free(&growth->features);
}

/* A long input is costly to mutate, so mere counts do not keep it. */
static bool is_worth_keeping(const struct growth *growth, const struct search *search, size_t size)
{
    array_each(feature, &growth->features)
        if (!search->corpus.pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)])
            return size <= search->max_size;
    return false;
}

/*
 * Returns 1 if there may be more copies. A long input may well be slow or take much memory, so only
 * a crash or a sanitizer's report goes to the oracles.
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
    /* Where effort is counted in runs, a long one must count for more. */
    if (search_counts_runs(search))
        growth->share.credit -= (double)input->size / USUAL_MAX_SIZE;

    bool is_usable = !run->is_void && run->outcome == OUTCOME_DONE;

    if (is_usable)
        executor_features(search->executor, &growth->features);
    if ((run->outcome == OUTCOME_CRASH || run->reported ||
         (is_usable && is_worth_keeping(growth, search, input->size))) &&
        turn_may_run(turn) &&
        keep_if_interesting(turn->evaluator, request.test, FROM_MUTATION, error) < 0)
        return -1;
    return is_usable && input->size <= LARGEST_GROWTH / 2;
}

/* Whether the copies made an edge run often, for the first time in this stage. */
static bool has_new_loop(struct growth *growth, const index_array *parent)
{
    bool is_new = false;
    uint32_t at = 0;

    array_each(feature, &growth->features) {
        while (at < parent->count && parent->items[at] < *feature)
            at++;
        if (FEATURE_SLOT(*feature) < COUNTER_LIMIT && FEATURE_BIT(*feature) >= 1 << 6 &&
            (at == parent->count || parent->items[at] != *feature))
            is_new |= table_add(&growth->tried, FEATURE_SLOT(*feature));
    }
    return is_new;
}

/* As the number of its slot. Only an aimed search measures it. */
static uint32_t stack_depth(const struct search *search, const index_array *features)
{
    uint32_t depth = 0;

    array_each(feature, features)
        if (FEATURE_SLOT(*feature) - STACK_SLOTS.first < STACK_SLOTS.count)
            depth = FEATURE_SLOT(*feature) - STACK_SLOTS.first;
    return search_uses(search, "stack-depth") ? depth : 0;
}

static int grow_piece(struct growth *growth, struct turn *turn, struct error *error)
{
    static const uint32_t copies[] = {GROWTH_COPIES};
    struct search *search = turn->search;
    struct mutator mutator = {{rng_next(&search->rng)}, search->corpus.pool, turn->hints};
    struct run run;
    uint32_t depth = stack_depth(search, &turn->parent.features);
    bool loops = false;

    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        uint32_t entries = search->corpus.entries.count;
        int status = try_copies(growth, turn, mutator, copies[i], &run, error);

        if (status <= 0)
            return status;
        if (i == 0)
            loops = (!search->aim || run.targeted) && has_new_loop(growth, &turn->parent.features);
        if (!loops && entries == search->corpus.entries.count &&
            stack_depth(search, &growth->features) <= depth + 1)
            break;
        depth = stack_depth(search, &growth->features);
    }
    return 0;
}

static int grow(void *self, struct turn *turn, struct error *error)
{
    struct growth *growth = self;
    const struct search *search = turn->search;
    uint32_t depth = stack_depth(search, &turn->parent.features);
    /* Such entries are few, and have a piece that recurses, so they need not wait for credit. */
    bool is_deepest = depth > growth->deepest + 1;
    int status = 0;

    if (search->options->max_size || turn->request.test.input.size > LARGEST_GROWING_ENTRY ||
        (search->aim && turn->parent.seen_map != SEEN_TARGETED && !is_deepest) ||
        !turn_may_use(turn, "growth") ||
        !(turn_affords(turn, "growth", &growth->share,
                       search->aim ? AIMED_GROWTH_SHARE : GROWTH_SHARE) ||
          is_deepest))
        return 0;
    if (is_deepest)
        growth->deepest = depth;
    if (!growth->data)
        growth->data = memory_zeroed(LARGEST_GROWTH, 1);
    for (uint32_t i = 0; i < (is_deepest ? DEEP_GROWTH_PIECES : GROWTH_PIECES) && status == 0; i++)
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
