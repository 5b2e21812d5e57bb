/*
 * Repeats a piece of the entry, as full tables, narrow counters and deep recursion need. It begins
 * with some tens of copies, and goes on while that pays, also far past the usual limit. It pays if
 * the input is kept or the stack gets deeper. The first piece that drives a loop goes all the way.
 *
 * An edge that only more copies take is a limit of the program. Mistakes in a limit show just below
 * or above it, so the number of copies is bisected.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/observations.h"
#include "fuzzer/feedback/aim.h"
#include "fuzzer/stages/stage.h"
#include "runtime/hooks.h"
#include "runtime/mutate/mutate.h"

struct growth {
    uint8_t *data;        /* room for LARGEST_GROWTH bytes */
    struct bytes input;   /* the last one made there */
    struct table tried;   /* the slots that a piece has been grown for */
    struct table limits;  /* by slot: the effort that bisecting for it has taken */
    index_array features; /* of that input */
    index_array reached;  /* those of the latest step, which bisecting leaves alone */
    uint32_t deepest;     /* the stack of any entry that has been grown */
    struct share share;
};

static void growth_close(void *self)
{
    struct growth *growth = self;

    free(growth->data);
    table_free(&growth->tried);
    table_free(&growth->limits);
    array_free(&growth->features);
    array_free(&growth->reached);
}

static uint32_t largest_size(const struct search *search)
{
    return search->options->max_size ? MIN(search->max_size, (uint32_t)LARGEST_GROWTH)
                                     : LARGEST_GROWTH;
}

static int judge(struct growth *growth, struct turn *turn, struct error *error)
{
    struct test_case test = {growth->input, turn->request.test.extras};

    return turn_may_run(turn) ? keep_if_interesting(turn->evaluator, test, FROM_MUTATION, error)
                              : 0;
}

/*
 * Returns 1 if the run ended normally. A long input may well be slow or take much memory, so only a
 * crash or a sanitizer's report goes to the oracles.
 */
static int run_input(struct growth *growth, struct turn *turn, struct run *run, struct error *error)
{
    struct search *search = turn->search;
    struct request request = {COMMAND_RUN, .test = {growth->input, turn->request.test.extras},
                              .time_limit = MIN(GROWTH_TIMEOUT, target_time_limit(search->target))};

    if (!turn_may_run(turn))
        return 0;
    if (executor_run(search->executor, &request, run, error) < 0)
        return -1;
    search->stats.execs++;
    /* Where effort is counted in runs, a long one must count for more. */
    if (search_counts_runs(search))
        growth->share.credit -= (double)growth->input.size / USUAL_MAX_SIZE;

    bool is_usable = !run->is_void && run->outcome == OUTCOME_DONE;

    if (is_usable)
        executor_features(search->executor, &growth->features);
    if ((run->outcome == OUTCOME_CRASH || run->reported) && judge(growth, turn, error) < 0)
        return -1;
    return is_usable;
}

static int run_copies(struct growth *growth, struct turn *turn, struct mutator piece,
                      uint32_t copies, struct run *run, struct error *error)
{
    struct bytes entry = turn->request.test.input;

    memcpy(growth->data, entry.data, entry.size);
    growth->input.data = growth->data;
    growth->input.size = mutate_repeat(piece, copies, growth->data, (uint32_t)entry.size,
                                       largest_size(turn->search));
    return run_input(growth, turn, run, error);
}

/* A long input is costly to mutate, so mere counts do not keep it. */
static int keep_if_new(struct growth *growth, struct turn *turn, struct error *error)
{
    const struct search *search = turn->search;

    array_each(feature, &growth->features)
        if (!search->corpus.pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)])
            return growth->input.size <= search->max_size ? judge(growth, turn, error) : 0;
    return 0;
}

static int by_slot(const void *a, const void *b)
{
    return ORDER(FEATURE_SLOT(*(const uint32_t *)a), FEATURE_SLOT(*(const uint32_t *)b));
}

static bool has_slot(const index_array *features, uint32_t feature)
{
    return features->count &&
           bsearch(&feature, features->items, features->count, sizeof feature, by_slot);
}

static bool is_near(const struct search *search, uint32_t slot, enum nearness least)
{
    return search->aim &&
           aim_nearness(search->aim, program_block_of(&search->target->program, slot)) >= least;
}

/* Near a change, a known limit is tried with further pieces too. Returns a feature, or NONE. */
static uint32_t choose_limit(struct growth *growth, const struct search *search)
{
    array_each(feature, &growth->features) {
        uint32_t slot = FEATURE_SLOT(*feature);
        uint32_t effort = table_get(&growth->limits, slot);
        bool is_wanted = search->corpus.pool->seen[SEEN_ALL][slot]
                             ? is_near(search, slot, NEARNESS_FUNCTION)
                             : slot < COUNTER_LIMIT;

        effort = effort == NONE ? 0 : effort;
        if (!is_wanted || effort >= LIMIT_EFFORT || has_slot(&growth->reached, *feature))
            continue;
        table_put(&growth->limits, slot,
                  effort + 1 + (uint32_t)growth->input.size / USUAL_MAX_SIZE);

        return *feature;
    }
    return NONE;
}

/* A piece of several bytes may step over the limit, so a copy is taken out a byte at a time. */
static int shave(struct growth *growth, struct turn *turn, size_t copy_size, struct error *error)
{
    struct bytes entry = turn->request.test.input;
    struct run run;
    size_t at = 0;
    int status = 1;

    while (at < MIN(entry.size, growth->input.size) && entry.data[at] == growth->data[at])
        at++;
    for (size_t i = 1;
         i < MIN(copy_size, (size_t)WIDEST_FIELD) && at < growth->input.size && status > 0; i++) {
        memmove(growth->data + at, growth->data + at + 1, --growth->input.size - at);
        status = run_input(growth, turn, &run, error);
    }
    return MIN(status, 0);
}

/* `copies` runs from a number that lacks the feature to one that has it. Both ends may be kept. */
static int bisect(struct growth *growth, struct turn *turn, struct mutator piece, uint32_t feature,
                  struct range copies, struct error *error)
{
    struct run run;
    size_t size_below = 0;
    int status = 1;

    while (copies.count > 1 && status > 0) {
        uint32_t half = copies.count / 2;

        status = run_copies(growth, turn, piece, copies.first + half, &run, error);
        copies = has_slot(&growth->features, feature)
                     ? (struct range){copies.first, half}
                     : (struct range){copies.first + half, copies.count - half};
    }
    if (status <= 0)
        return status;
    for (uint32_t end = MAX(copies.first, 1U); end <= copies.first + 1; end++) {
        size_below = growth->input.size;
        if ((status = run_copies(growth, turn, piece, end, &run, error)) <= 0)
            return status;
        if (keep_if_new(growth, turn, error) < 0)
            return -1;
    }
    return copies.first ? shave(growth, turn, growth->input.size - size_below, error) : 0;
}

/* Takes the piece to the end of `copies`. Returns 1 if there may be more. */
static int take_step(struct growth *growth, struct turn *turn, struct mutator piece,
                     struct range copies, struct run *run, struct error *error)
{
    int status = run_copies(growth, turn, piece, copies.first + copies.count, run, error);

    if (status <= 0)
        return status;

    bool has_room = growth->input.size <= largest_size(turn->search) / 2;
    uint32_t limit =
        search_uses(turn->search, "limits") ? choose_limit(growth, turn->search) : NONE;

    growth->reached.count = 0;
    array_each(feature, &growth->features)
        array_push(&growth->reached, *feature);
    status = limit == NONE ? keep_if_new(growth, turn, error)
                           : bisect(growth, turn, piece, limit, copies, error);
    return status < 0 ? -1 : has_room;
}

/* Whether the copies made an edge run often, for the first time in this stage. The longest inputs
   take most of its time, so an aimed search spends them on loops near the change. */
static bool has_new_loop(struct growth *growth, const struct turn *turn)
{
    const index_array *parent = &turn->parent.features;
    bool is_new = false;
    uint32_t at = 0;

    array_each(feature, &growth->reached) {
        uint32_t slot = FEATURE_SLOT(*feature);

        while (at < parent->count && parent->items[at] < *feature)
            at++;
        if (slot < COUNTER_LIMIT && FEATURE_BIT(*feature) >= 1 << 6 &&
            (at == parent->count || parent->items[at] != *feature) &&
            (!turn->search->aim || is_near(turn->search, slot, NEARNESS_USER)))
            is_new |= table_add(&growth->tried, slot);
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
    static const uint32_t steps[] = {0, GROWTH_COPIES};
    struct search *search = turn->search;
    struct mutator piece = {{rng_next(&search->rng)}, search->corpus.pool, turn->hints};
    uint32_t depth = stack_depth(search, &turn->parent.features);
    /* Nothing shows how a buffer fills, so some of the pieces that run a change go on unpaid. */
    bool persists = search->aim && rng_one_in(&search->rng, PERSISTENCE_ODDS), loops = false;
    struct run run;

    growth->reached.count = 0;
    array_each(feature, &turn->parent.features)
        array_push(&growth->reached, *feature);
    for (size_t i = 1; i < COUNT_OF(steps); i++) {
        uint32_t entries = search->corpus.entries.count;
        struct range copies = {steps[i - 1], steps[i] - steps[i - 1]};
        int status = take_step(growth, turn, piece, copies, &run, error);

        if (status <= 0)
            return status;
        if (i == 1)
            loops = (!search->aim || run.targeted) && has_new_loop(growth, turn);
        persists &= run.targeted && growth->input.size <= USUAL_MAX_SIZE / 2;
        if (!loops && !persists && entries == search->corpus.entries.count &&
            stack_depth(search, &growth->reached) <= depth + 1)
            break;
        depth = stack_depth(search, &growth->reached);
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

    if (turn->request.test.input.size > LARGEST_GROWING_ENTRY ||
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
    .switches = "growth,limits",
    .size = sizeof(struct growth),
    .close = growth_close,
    .run = grow,
};
