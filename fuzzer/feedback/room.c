/*
 * Nearness to a fault. A check that a change has removed leaves no comparison to get closer to. So
 * the accesses around the change report the room between themselves and the end of their object,
 * and the index or size that they use. An input is kept if it leaves less room than any before, or
 * reaches further, and the holders of those records get turns. The depth of the stack around the
 * change is one more such record.
 */
#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/observations.h"
#include "fuzzer/feedback/aim.h"
#include "fuzzer/feedback/branch_distances.h"
#include "fuzzer/feedback/feedback.h"
#include "runtime/hooks.h"

enum {
    SIDE_SLOTS = DISTANCE_SLOTS / 2
};

struct record {
    uint32_t slot; /* 0 until there is one */
    uint32_t times_broken;
    bool has_varied; /* if only within one run, or before the first look */
};

struct access {
    uint32_t hook;
    struct record least_room, greatest_extent;
    bool is_retired, has_met_brink;
};

struct room {
    const struct search *search;
    ARRAY(struct access) accesses; /* in the order of their slots */
    struct table by_hook;
    struct record deepest_stack;
    uint32_t armed_count;
    uint32_t reviewed_entries;
    uint64_t due; /* in runs */
    struct sampler holders;
    index_array at_brink; /* entries that get the next turns */
};

/* The stack has the slots before the first access's. */
static uint32_t first_slot(const struct room *room, const struct access *access)
{
    return VALUE_SLOT_FIRST + (uint32_t)(1 + access - room->accesses.items) * DISTANCE_SLOTS;
}

static void room_open(void *self, struct search *search)
{
    ((struct room *)self)->search = search;
}

static void room_close(void *self)
{
    struct room *room = self;

    array_free(&room->accesses);
    table_free(&room->by_hook);
    sampler_free(&room->holders);
    array_free(&room->at_brink);
}

static bool is_watched(const struct room *room, uint32_t hook)
{
    return table_get(&room->by_hook, hook) != NONE;
}

/* Solving costs nothing in other runs, so it need not wait until an access is watched. */
static bool cares_for(const void *self, uint32_t hook)
{
    const struct room *room = self;
    const struct search *search = room->search;
    const struct map_hook *access = &search->target->program.map.hooks.items[hook];

    return is_watched(room, hook) ||
           (search->aim && map_hook_is_access(access->kind) &&
            aim_nearness(search->aim, access->block) >= NEARNESS_FUNCTION &&
            search_uses(search, "room"));
}

static bool arm(const void *self, const struct site *site, struct arm *arm)
{
    const struct room *room = self;

    if (!site->is_hook || !is_watched(room, site->index))
        return false;

    const struct access *access = &room->accesses.items[table_get(&room->by_hook, site->index)];

    arm->action = ARM_DISTANCE;
    arm->id = first_slot(room, access);
    return !access->is_retired;
}

/* Marks all that falls short of the record as seen, so that only a new record keeps an input. */
static void update_record(struct record *record, struct pool *pool, uint32_t best, int step)
{
    uint32_t end = best + (uint32_t)(step * SIDE_SLOTS), slot = best;
    bool had_worse = false;

    /* The whole search's record comes last, and is the one that stays. */
    for (int seen_map = SEEN_MAPS; seen_map--;) {
        uint8_t *seen = pool->seen[seen_map];

        had_worse = false;
        for (slot = best; slot != end && !seen[slot];)
            slot += (uint32_t)step;
        for (uint32_t worse = slot; worse != end; worse += (uint32_t)step) {
            had_worse |= worse != slot && seen[worse];
            seen[worse] |= FEATURE_BIT(0);
        }
    }
    if (slot == end)
        return;
    record->times_broken += record->slot && record->slot != slot;
    record->has_varied |= had_worse;
    record->slot = slot;
}

/* An access that has never had any room may not depend on the input at all. */
static void note_brink(struct room *room, struct access *access, struct corpus *corpus)
{
    struct record record = access->least_room;
    uint32_t entry = corpus_top_rated(corpus, SEEN_ALL, FEATURE(record.slot, 0));

    if (access->has_met_brink || record.slot != first_slot(room, access) || !record.has_varied ||
        entry == NONE)
        return;
    access->has_met_brink = true;
    if (!corpus->entries.items[entry].is_at_brink)
        array_push(&room->at_brink, entry);
    corpus->entries.items[entry].is_at_brink = true;
}

static void update_records(struct room *room, struct search *search)
{
    struct pool *pool = search->corpus.pool;

    if (search_uses(search, "stack-depth"))
        update_record(&room->deepest_stack, pool, STACK_SLOTS.first + STACK_SLOTS.count - 1, -1);
    else
        for (int seen_map = 0; seen_map < SEEN_MAPS; seen_map++)
            memset(pool->seen[seen_map] + STACK_SLOTS.first, UINT8_MAX, STACK_SLOTS.count);
    array_each(access, &room->accesses) {
        uint32_t first = first_slot(room, access);

        update_record(&access->least_room, pool, first, 1);
        update_record(&access->greatest_extent, pool, first + DISTANCE_SLOTS - 1, -1);
        note_brink(room, access, &search->corpus);
    }
}

/* A loop that runs up to the very end of its buffer can show no more, and it slows every run. */
static bool retire_loops(struct room *room, const uint32_t *frequencies)
{
    uint32_t before = room->armed_count;

    array_each(access, &room->accesses) {
        uint32_t first = first_slot(room, access);

        if (!access->is_retired && access->least_room.slot == first &&
            distances_count_a_loop(frequencies + first)) {
            access->is_retired = true;
            room->armed_count--;
        }
    }
    return room->armed_count != before;
}

/* The nearest go first. A few more are allowed than at the level below, so that one which is
   reached late still finds a place. */
static bool add_accesses(struct room *room, const struct search *search)
{
    const struct map *map = &search->target->program.map;
    uint32_t before = room->accesses.count;

    for (uint32_t level = NEARNESS_TARGET; level >= NEARNESS_USER; level--) {
        uint32_t limit = ACCESSES_PER_LEVEL * level;

        for (uint32_t i = 0; i < map->hooks.count && room->armed_count < limit &&
                             room->accesses.count < WATCHED_ACCESSES;
             i++) {
            if (!map_hook_is_access(map->hooks.items[i].kind) ||
                aim_nearness(search->aim, map->hooks.items[i].block) != level ||
                is_watched(room, i))
                continue;
            table_put(&room->by_hook, i, room->accesses.count);
            array_push(&room->accesses, {.hook = i});
            room->armed_count++;
        }
    }
    return room->accesses.count != before;
}

static int update(void *self, struct search *search, struct error *error)
{
    struct room *room = self;
    uint64_t runs = search_runs(search);

    (void)error;
    if (room->reviewed_entries != search->corpus.entries.count)
        update_records(room, search);
    room->reviewed_entries = search->corpus.entries.count;
    if (!search->aim || runs < room->due || !aim_progress(search->aim).reached ||
        !search_uses(search, "room"))
        return 0;
    room->due = runs + MAX(runs / 2, (uint64_t)SHORTEST_ROOM_PERIOD);

    bool has_retired = retire_loops(room, executor_frequencies(search->executor));

    if (add_accesses(room, search) || has_retired)
        executor_stop(search->executor);
    return 0;
}

static void note_turn(void *self, struct search *search, uint32_t entry, const struct trace *trace)
{
    if (corpus_claim_values(&search->corpus, entry, trace))
        update_records(self, search);
}

/* A record that has never been broken may not depend on the input at all. */
static void claim(struct room *room, const struct corpus *corpus, struct record record,
                  double weight)
{
    uint32_t entry = corpus_top_rated(corpus, SEEN_TARGETED, FEATURE(record.slot, 0));

    if (entry == NONE)
        entry = corpus_top_rated(corpus, SEEN_ALL, FEATURE(record.slot, 0));
    if (record.times_broken)
        sampler_add(&room->holders, entry, weight);
}

static void weigh(void *self, struct search *search)
{
    static const double by_nearness[] = {NEARNESS_WEIGHTS};
    struct room *room = self;
    const struct map *map = &search->target->program.map;

    if (!search->aim)
        return;
    sampler_open(&room->holders, &search->corpus);
    claim(room, &search->corpus, room->deepest_stack, by_nearness[NEARNESS_TARGET]);
    array_each(access, &room->accesses) {
        double weight =
            by_nearness[aim_nearness(search->aim, map->hooks.items[access->hook].block)];

        claim(room, &search->corpus, access->least_room, weight);
        claim(room, &search->corpus, access->greatest_extent, weight);
    }
    sampler_close(&room->holders, &search->corpus);
}

static uint32_t draw(void *self, struct search *search)
{
    struct room *room = self;
    struct rng *rng = &search->rng;

    if (room->at_brink.count)
        return room->at_brink.items[--room->at_brink.count];
    if (!search->aim || !rng_one_in(rng, ROOM_ODDS))
        return NONE;

    uint32_t entry = sampler_draw(&room->holders, rng);

    return entry == NONE || rng_unit(rng) * search->corpus.entries.items[entry].spent > RECORD_TURNS
               ? NONE
               : entry;
}

const struct feedback feedback_room = {
    .switches = "room,stack-depth",
    .size = sizeof(struct room),
    .open = room_open,
    .close = room_close,
    .arm = arm,
    .cares_for = cares_for,
    .update = update,
    .note_turn = note_turn,
    .weigh = weigh,
    .draw = draw,
};
