/*
 * Repeats a piece of the entry, as full tables, narrow counters and deep recursion need. It begins
 * with some tens of copies, and goes on while that pays, also far past the usual limit. It pays if
 * the input is kept or the stack gets deeper. The first piece that drives a loop goes all the way.
 */
#include <stdlib.h>

#include "fuzzer/stages/limits.h"
#include "runtime/hooks.h"

struct growth {
    struct grown grown;
    struct table tried;  /* the slots that a piece has been grown for */
    struct table limits; /* by slot: the effort that bisecting for it has taken */
    index_array reached; /* the features of the latest step, which bisecting leaves alone */
    uint32_t deepest;    /* the stack of any entry that has been grown */
    struct share share;
};

static void growth_close(void *self)
{
    struct growth *growth = self;

    grown_free(&growth->grown);
    table_free(&growth->tried);
    table_free(&growth->limits);
    array_free(&growth->reached);
}

/* Takes the piece to the end of `copies`. Returns 1 if there may be more. */
static int take_step(struct growth *growth, struct turn *turn, struct mutator piece,
                     struct range copies, struct run *run, struct error *error)
{
    int status =
        grown_run_copies(&growth->grown, turn, piece, copies.first + copies.count, run, error);

    if (status <= 0)
        return status;

    bool has_room = growth->grown.size <= grown_size_limit(turn->search) / 2;
    uint32_t limit =
        search_uses(turn->search, "limits")
            ? limits_choose(&growth->limits, turn->search, &growth->reached, &growth->grown)
            : NONE;

    growth->reached.count = 0;
    array_each(feature, &growth->grown.features)
        array_push(&growth->reached, *feature);
    status = limit == NONE ? grown_keep_if_new(&growth->grown, turn, error)
                           : limits_bisect(&growth->grown, turn, piece, limit, copies, error);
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
            (!turn->search->aim || slot_is_near(turn->search, slot, NEARNESS_USER)))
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

/* Whether the copies left every count as it was. Then only a library sees them, and more are cheap.
 */
static bool is_unnoticed(const index_array *parent, const index_array *reached)
{
    for (uint32_t i = 0; i < MAX(parent->count, reached->count); i++) {
        uint32_t before = i < parent->count ? parent->items[i] : NONE;
        uint32_t after = i < reached->count ? reached->items[i] : NONE;

        if (before != after)
            return FEATURE_SLOT(MIN(before, after)) >= COUNTER_LIMIT;
    }
    return true;
}

/* Nothing shows how a buffer fills, so some pieces go on unpaid for as long as that costs little.
 */
static bool may_persist(const struct growth *growth, const struct turn *turn, const struct run *run)
{
    if (turn->search->aim && !run->targeted)
        return false;
    return (turn->search->aim && growth->grown.size <= USUAL_MAX_SIZE / 2) ||
           is_unnoticed(&turn->parent.features, &growth->reached);
}

static int grow_piece(struct growth *growth, struct turn *turn, struct error *error)
{
    static const uint32_t steps[] = {0, GROWTH_COPIES};
    struct search *search = turn->search;
    struct mutator piece = {{rng_next(&search->rng)}, search->corpus.pool, turn->hints};
    uint32_t depth = stack_depth(search, &turn->parent.features);
    bool persists = rng_one_in(&search->rng, PERSISTENCE_ODDS), loops = false;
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
        persists = persists && may_persist(growth, turn, &run);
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
    growth->grown.bytes_run = 0;
    for (uint32_t i = 0; i < (is_deepest ? DEEP_GROWTH_PIECES : GROWTH_PIECES) && status == 0; i++)
        status = grow_piece(growth, turn, error);
    /* Where effort is counted in runs, a long one must count for more. */
    if (search_counts_runs(search))
        growth->share.credit -= (double)growth->grown.bytes_run / USUAL_MAX_SIZE;
    turn_charge(turn, &growth->share);
    return status;
}

const struct stage stage_growth = {
    .switches = "growth,limits",
    .size = sizeof(struct growth),
    .close = growth_close,
    .run = grow,
};
