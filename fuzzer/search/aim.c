#include "fuzzer/search/aim.h"

#include <stdlib.h>

#include "fuzzer/search/gauges.h"
#include "fuzzer/search/vicinity.h"
#include "graph/distance.h"
#include "graph/reach.h"

enum {
    GUARDS_KEPT = 64,
    GUARDS_ARMED = 8,
    GATE_LIMIT = 256,
    NEARBY_HOOKS = 96,
    PATIENT_TURNS = 8,
};

struct guard {
    uint32_t branch, distance;
};

struct aim {
    const struct program *program;
    struct corpus *corpus;
    uint32_t block_count; /* libraries that load later are left out */
    index_array targets, witnesses;
    bool *reached;
    bool changed; /* blocks were reached since the guards were found */
    uint32_t advances;
    uint16_t nearest; /* the least distance of any block reached */
    uint16_t *distances;
    uint32_t distances_for; /* how many targets were unreached when they were computed */
    ARRAY(struct guard) guards;
    uint32_t gate_distance; /* of the guards that stand in for the targets as gates, or NONE */
    uint8_t *nearness;      /* by block */
    struct gauges gauges;
    struct lottery approach;   /* inputs that stand at a guard */
    struct lottery close, far; /* inputs that run a target, by where their features lie */
};

static void arm_nearby_hooks(struct aim *aim)
{
    const struct map *map = &aim->program->map;

    for (uint32_t level = NEARNESS_TARGET; level >= NEARNESS_USER; level--)
        for (uint32_t i = 0; i < map->hooks.count && aim->gauges.all.count < NEARBY_HOOKS; i++)
            if (aim->nearness[map->hooks.items[i].block] == level &&
                map->hooks.items[i].kind == HOOK_COMPARE)
                gauges_add(&aim->gauges, i);
}

struct aim *aim_create(const struct program *program, struct corpus *corpus, struct indexes targets)
{
    struct aim *aim = memory_zeroed(1, sizeof *aim);

    aim->program = program;
    aim->corpus = corpus;
    aim->gate_distance = NONE;
    aim->block_count = program->map.blocks.count;
    aim->reached = memory_zeroed(aim->block_count, sizeof *aim->reached);
    aim->nearness = vicinity_of(program, targets);
    for (uint32_t i = 0; i < targets.count; i++)
        array_push(&aim->targets, targets.items[i]);
    reach_witnesses(program, targets, &aim->witnesses);
    arm_nearby_hooks(aim);
    aim_observe(aim, &corpus->owned[PLANE_ALL]);
    return aim;
}

void aim_free(struct aim *aim)
{
    if (!aim)
        return;
    array_free(&aim->targets);
    array_free(&aim->witnesses);
    array_free(&aim->guards);
    gauges_free(&aim->gauges);
    lottery_free(&aim->approach);
    lottery_free(&aim->close);
    lottery_free(&aim->far);
    free(aim->reached);
    free(aim->distances);
    free(aim->nearness);
    free(aim);
}

void aim_observe(struct aim *aim, const index_array *features)
{
    if (aim->block_count != aim->program->map.blocks.count)
        return;
    array_each(feature, features) {
        uint32_t block = program_block_of(aim->program, FEATURE_SLOT(*feature));

        if (block != NONE && !aim->reached[block]) {
            reach_mark(aim->program, block, aim->reached);
            aim->changed = true;
            if (aim->distances && aim->distances[block] < aim->nearest) {
                aim->nearest = aim->distances[block];
                aim->advances++;
            }
        }
    }
}

struct aim_progress aim_progress(const struct aim *aim)
{
    struct aim_progress progress = {aim->targets.count, 0, NONE};

    array_each(target, &aim->targets)
        progress.reached += aim->reached[*target];
    if (aim->guards.count && progress.reached < progress.blocks)
        progress.distance = aim->guards.items[0].distance + 1;
    return progress;
}

uint32_t aim_advances(const struct aim *aim)
{
    return aim->advances;
}

void aim_watch(const struct aim *aim, struct orders *orders)
{
    orders->watched.count = MIN(aim->witnesses.count, LIST_LIMIT);
    for (uint32_t i = 0; i < orders->watched.count; i++)
        orders->watched.items[i] = aim->witnesses.items[i];
}

static void measure_distances(struct aim *aim)
{
    index_array unreached = {0};

    array_each(target, &aim->targets)
        if (!aim->reached[*target])
            array_push(&unreached, *target);
    if (!aim->distances || unreached.count != aim->distances_for) {
        free(aim->distances);
        aim->distances =
            distances_to(aim->program, (struct indexes){unreached.items, unreached.count});
        aim->distances_for = unreached.count;
    }
    array_free(&unreached);
}

static int by_distance(const void *a, const void *b)
{
    const struct guard *first = a, *second = b;

    return first->distance != second->distance ? ORDER(first->distance, second->distance)
                                               : ORDER(first->branch, second->branch);
}

static void find_guards(struct aim *aim)
{
    const struct map *map = &aim->program->map;

    measure_distances(aim);
    aim->guards.count = 0;
    for (uint32_t i = 0; i < aim->block_count; i++) {
        const struct map_block *block = &map->blocks.items[i];
        uint32_t distance = UNREACHABLE;

        if (!aim->reached[i] || (block->exit != EXIT_CONDITION && block->exit != EXIT_SWITCH))
            continue;
        range_each(way, block->successors)
            if (!aim->reached[map->successors.items[way]])
                distance = MIN(distance, aim->distances[map->successors.items[way]]);
        if (distance != UNREACHABLE)
            array_push(&aim->guards, {i, distance});
    }
    array_sort(&aim->guards, by_distance);
    aim->guards.count = MIN(aim->guards.count, GUARDS_KEPT);
    aim->nearest = aim->guards.count ? (uint16_t)(aim->guards.items[0].distance + 1) : 0;
    for (uint32_t i = 0; i < MIN(aim->guards.count, GUARDS_ARMED); i++)
        range_each(hook, map->blocks.items[aim->guards.items[i].branch].hooks)
            if (map->hooks.items[hook].kind == HOOK_COMPARE)
                gauges_add(&aim->gauges, hook);
}

/* A target that nearly every run passes would drown the rare ones in one plane. */
static void choose_gates(const struct aim *aim, const uint32_t *tallies, struct list *gates)
{
    const uint8_t *seen = aim->corpus->pool->seen[PLANE_ALL];
    uint32_t most = 0, least = UINT32_MAX;

    array_each(feature, &aim->corpus->owned[PLANE_ALL])
        most = MAX(most, tallies[FEATURE_SLOT(*feature)]);
    array_each(counter, &aim->witnesses)
        least = seen[*counter] ? MIN(least, tallies[*counter]) : least;

    uint64_t common = least < most / 2 ? most / 4 * 3 : UINT32_MAX;

    gates->count = 0;
    for (int reached = 1; reached >= 0; reached--)
        array_each(counter, &aim->witnesses)
            if ((seen[*counter] != 0) == reached && tallies[*counter] <= common &&
                gates->count < GATE_LIMIT)
                gates->items[gates->count++] = *counter;
}

/*
 * Until a target is reached, the nearest guards are gates as well. A guard may depend on a distant
 * part of the input, so it helps to collect every way of getting there.
 */
static void gate_nearest_guards(struct aim *aim, struct list *gates)
{
    const struct map *map = &aim->program->map;
    bool needed = aim->guards.count && !aim_progress(aim).reached;
    uint32_t distance = needed ? aim->guards.items[0].distance : NONE;

    if (distance != aim->gate_distance && aim->gate_distance != NONE)
        corpus_forget_plane(aim->corpus, PLANE_GATED);
    aim->gate_distance = distance;
    for (uint32_t i = 0; i < aim->guards.count && aim->guards.items[i].distance == distance; i++) {
        range_each(way, map->blocks.items[aim->guards.items[i].branch].successors) {
            uint32_t counter = map->blocks.items[map->successors.items[way]].counter;

            if (counter != NONE && gates->count < GATE_LIMIT)
                gates->items[gates->count++] = counter;
        }
    }
}

bool aim_update(struct aim *aim, const uint32_t *tallies, struct orders *orders)
{
    if (aim->changed && aim->block_count == aim->program->map.blocks.count)
        find_guards(aim);
    choose_gates(aim, tallies, &orders->gates);
    gate_nearest_guards(aim, &orders->gates);
    gauges_review(&aim->gauges, aim->corpus->pool, tallies);

    bool rearm = aim->gauges.changed;

    aim->changed = aim->gauges.changed = false;
    return rearm;
}

bool aim_arm(const struct aim *aim, const struct site *site, struct arm *arm)
{
    arm->action = ARM_CLOSENESS;
    arm->id = site->is_hook ? gauges_slot(&aim->gauges, site->index) : NONE;
    return arm->id != NONE;
}

bool aim_cares_for(const struct aim *aim, uint32_t hook)
{
    return gauges_slot(&aim->gauges, hook) != NONE;
}

static void claim_slot(const struct aim *aim, struct lottery *lottery, uint32_t slot, double amount)
{
    for (uint32_t bucket = 0; bucket < 8; bucket++)
        lottery_claim(lottery, corpus_owner(aim->corpus, PLANE_ALL, FEATURE(slot, bucket)), amount);
}

static void weigh_approach(const struct aim *aim, const uint32_t *tallies, struct lottery *lottery)
{
    const struct map *map = &aim->program->map;

    lottery_open(lottery, aim->corpus);
    array_each(guard, &aim->guards) {
        const struct map_block *branch = &map->blocks.items[guard->branch];
        double closeness = 1.0 / (1 + guard->distance), amount = closeness * closeness * closeness;
        double tries = 1;

        range_each(way, branch->successors) {
            uint32_t slot = map->blocks.items[map->successors.items[way]].counter;

            tries += slot == NONE ? 0 : tallies[slot];
        }
        /* A guard that has stood many tries may not depend on the input at all. */
        amount /= tries;
        range_each(way, branch->successors)
            if (map->blocks.items[map->successors.items[way]].counter != NONE)
                claim_slot(aim, lottery, map->blocks.items[map->successors.items[way]].counter,
                           amount);
        range_each(hook, branch->hooks)
            gauges_claim_closest(&aim->gauges, hook, aim->corpus, lottery, 4 * amount);
    }
    lottery_close(lottery, aim->corpus);
}

static uint8_t nearness_of(const struct aim *aim, uint32_t slot)
{
    uint32_t block = program_block_of(aim->program, slot);

    if (gauges_is_notable(&aim->gauges, aim->corpus->pool->seen[PLANE_GATED], slot))
        return NEARNESS_FUNCTION;
    return block < aim->block_count ? aim->nearness[block] : NEARNESS_FAR;
}

/* Far features are so many that in one lottery they would outweigh the close ones. */
static void weigh_gated(struct aim *aim, const uint32_t *tallies)
{
    static const double by_nearness[] = {
        [NEARNESS_FAR] = 1,       [NEARNESS_FILE] = 1,      [NEARNESS_USER] = 8,
        [NEARNESS_FUNCTION] = 16, [NEARNESS_ADJACENT] = 32, [NEARNESS_TARGET] = 128,
    };
    const struct corpus *corpus = aim->corpus;

    lottery_open(&aim->close, corpus);
    lottery_open(&aim->far, corpus);
    array_each(feature, &corpus->owned[PLANE_GATED]) {
        uint32_t slot = FEATURE_SLOT(*feature);
        uint8_t nearness = nearness_of(aim, slot);

        lottery_claim(nearness == NEARNESS_FAR ? &aim->far : &aim->close,
                      corpus_owner(corpus, PLANE_GATED, *feature),
                      by_nearness[nearness] * slot_rarity(corpus, tallies, PLANE_GATED, slot));
    }
    lottery_close(&aim->close, corpus);
    lottery_close(&aim->far, corpus);
}

void aim_weigh(struct aim *aim, const uint32_t *tallies)
{
    weigh_approach(aim, tallies, &aim->approach);
    weigh_gated(aim, tallies);
}

uint32_t aim_draw(const struct aim *aim, struct rng *rng)
{
    /* The way to a target may start from any input, so until then the rest get more turns. */
    if (rng_one_in(rng, aim->gate_distance == NONE ? 5 : 2))
        return NONE;

    uint32_t near = lottery_draw(&aim->approach, rng);
    uint32_t there = lottery_draw(&aim->close, rng);

    if (there == NONE || rng_one_in(rng, 5))
        there = lottery_draw(&aim->far, rng);
    /* One input may be all that stands at a guard, and it must not take every turn. */
    if (near != NONE && rng_unit(rng) * aim->corpus->entries.items[near].spent > PATIENT_TURNS)
        near = NONE;
    return there == NONE || (near != NONE && rng_one_in(rng, 3)) ? near : there;
}
