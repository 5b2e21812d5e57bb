#include "fuzzer/feedback/aim.h"

#include <stdlib.h>

#include "fuzzer/feedback/branch_distances.h"
#include "fuzzer/feedback/risk.h"
#include "fuzzer/tuning.h"
#include "graph/distance.h"
#include "graph/reach.h"

struct guard {
    uint32_t branch, distance;
};

struct aim {
    const struct program *program;
    struct corpus *corpus;
    uint32_t block_count; /* libraries that load later are left out */
    index_array targets, counters;
    bool *reached;
    bool changed; /* blocks were reached since the guards were found */

    uint16_t nearest; /* the least distance of any block reached */
    uint16_t *distances;
    uint32_t distances_for; /* how many targets were unreached when they were computed */
    ARRAY(struct guard) guards;
    uint32_t filter_distance; /* of the guards that stand in for targets in the filter, or NONE */
    uint8_t *nearness;        /* by block */
    struct branch_distances branch_distances;
    struct sampler approach;   /* inputs that stand at a guard */
    struct sampler close, far; /* inputs that run a target, by where their features lie */
};

static void arm_nearby_hooks(struct aim *aim)
{
    const struct map *map = &aim->program->map;

    for (uint32_t level = NEARNESS_TARGET; level >= NEARNESS_USER; level--)
        for (uint32_t i = 0; i < map->hooks.count && aim->branch_distances.all.count < NEARBY_HOOKS;
             i++)
            if (aim->nearness[map->hooks.items[i].block] == level &&
                map->hooks.items[i].kind == HOOK_COMPARE)
                branch_distances_add(&aim->branch_distances, i);
}

/* The vicinity of a large change is most of the program, and would be no aim at all. */
static uint8_t *focused_vicinity(const struct program *program, struct indexes targets,
                                 uint32_t focus)
{
    index_array riskiest = {0};

    risk_choose(&program->map, targets, focus, &riskiest);

    uint8_t *nearness = vicinity_of(program, (struct indexes){riskiest.items, riskiest.count});

    for (uint32_t i = 0; i < targets.count; i++)
        nearness[targets.items[i]] = (uint8_t)MAX(nearness[targets.items[i]], NEARNESS_ADJACENT);
    array_free(&riskiest);
    return nearness;
}

struct aim *aim_create(const struct program *program, struct corpus *corpus, struct indexes targets,
                       uint32_t focus)
{
    struct aim *aim = memory_zeroed(1, sizeof *aim);

    aim->program = program;
    aim->corpus = corpus;
    aim->filter_distance = NONE;
    aim->block_count = program->map.blocks.count;
    aim->reached = memory_zeroed(aim->block_count, sizeof *aim->reached);
    aim->nearness = focused_vicinity(program, targets, focus);
    for (uint32_t i = 0; i < targets.count; i++)
        array_push(&aim->targets, targets.items[i]);
    reach_counters(program, targets, &aim->counters);
    arm_nearby_hooks(aim);
    aim_observe(aim, &corpus->rated[SEEN_ALL]);
    return aim;
}

void aim_free(struct aim *aim)
{
    if (!aim)
        return;
    array_free(&aim->targets);
    array_free(&aim->counters);
    array_free(&aim->guards);
    branch_distances_free(&aim->branch_distances);
    sampler_free(&aim->approach);
    sampler_free(&aim->close);
    sampler_free(&aim->far);
    free(aim->reached);
    free(aim->distances);
    free(aim->nearness);
    free(aim);
}

bool aim_observe(struct aim *aim, const index_array *features)
{
    bool has_advanced = false;

    if (aim->block_count != aim->program->map.blocks.count)
        return false;
    array_each(feature, features) {
        uint32_t block = program_block_of(aim->program, FEATURE_SLOT(*feature));

        if (block != NONE && !aim->reached[block]) {
            reach_mark(aim->program, block, aim->reached);
            aim->changed = true;
            if (aim->distances && aim->distances[block] < aim->nearest) {
                aim->nearest = aim->distances[block];
                has_advanced = true;
            }
        }
    }
    return has_advanced;
}

const index_array *aim_counters(const struct aim *aim)
{
    return &aim->counters;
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

enum nearness aim_nearness(const struct aim *aim, uint32_t block)
{
    return block < aim->block_count && aim->reached[block] ? aim->nearness[block] : NEARNESS_FAR;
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
                branch_distances_add(&aim->branch_distances, hook);
}

/* A target that nearly every run passes would drown the rare ones in one seen-map. */
static void filter_targets(const struct aim *aim, const uint32_t *frequencies, index_array *filter)
{
    const uint8_t *seen = aim->corpus->pool->seen[SEEN_ALL];
    uint32_t most = 0, least = UINT32_MAX;

    array_each(feature, &aim->corpus->rated[SEEN_ALL])
        most = MAX(most, frequencies[FEATURE_SLOT(*feature)]);
    array_each(counter, &aim->counters)
        least = seen[*counter] ? MIN(least, frequencies[*counter]) : least;

    uint64_t common = least < most / 2 ? most / 4 * 3 : UINT32_MAX;

    filter->count = 0;
    for (int reached = 1; reached >= 0; reached--)
        array_each(counter, &aim->counters)
            if ((seen[*counter] != 0) == reached && frequencies[*counter] <= common &&
                filter->count < FILTER_LIMIT)
                array_push(filter, *counter);
}

/*
 * Until a target is reached, the nearest guards are in the filter as well. A guard may depend on a
 * distant part of the input, so it helps to collect every way of getting there.
 */
static void filter_nearest_guards(struct aim *aim, index_array *filter)
{
    const struct map *map = &aim->program->map;
    bool needed = aim->guards.count && !aim_progress(aim).reached;
    uint32_t distance = needed ? aim->guards.items[0].distance : NONE;

    if (distance != aim->filter_distance && aim->filter_distance != NONE)
        corpus_forget(aim->corpus, SEEN_TARGETED);
    aim->filter_distance = distance;
    for (uint32_t i = 0; i < aim->guards.count && aim->guards.items[i].distance == distance; i++) {
        range_each(way, map->blocks.items[aim->guards.items[i].branch].successors) {
            uint32_t counter = map->blocks.items[map->successors.items[way]].counter;

            if (counter != NONE && filter->count < FILTER_LIMIT)
                array_push(filter, counter);
        }
    }
}

bool aim_update(struct aim *aim, const uint32_t *frequencies, index_array *filter)
{
    if (aim->changed && aim->block_count == aim->program->map.blocks.count)
        find_guards(aim);
    filter_targets(aim, frequencies, filter);
    filter_nearest_guards(aim, filter);
    branch_distances_review(&aim->branch_distances, aim->corpus->pool, frequencies);

    bool rearm = aim->branch_distances.changed;

    aim->changed = aim->branch_distances.changed = false;
    return rearm;
}

bool aim_arm(const struct aim *aim, const struct site *site, struct arm *arm)
{
    arm->action = ARM_DISTANCE;
    arm->id = site->is_hook ? branch_distances_slot(&aim->branch_distances, site->index) : NONE;
    return arm->id != NONE;
}

bool aim_cares_for(const struct aim *aim, uint32_t hook)
{
    return branch_distances_slot(&aim->branch_distances, hook) != NONE;
}

static void claim_slot(const struct aim *aim, struct sampler *sampler, uint32_t slot, double amount)
{
    for (uint32_t bucket = 0; bucket < 8; bucket++)
        sampler_add(sampler, corpus_top_rated(aim->corpus, SEEN_ALL, FEATURE(slot, bucket)),
                    amount);
}

static void weigh_approach(const struct aim *aim, const uint32_t *frequencies,
                           struct sampler *sampler)
{
    const struct map *map = &aim->program->map;

    sampler_open(sampler, aim->corpus);
    array_each(guard, &aim->guards) {
        const struct map_block *branch = &map->blocks.items[guard->branch];
        double nearness = 1.0 / (1 + guard->distance), amount = nearness * nearness * nearness;
        double tries = 1;

        range_each(way, branch->successors) {
            uint32_t slot = map->blocks.items[map->successors.items[way]].counter;

            tries += slot == NONE ? 0 : frequencies[slot];
        }
        /* A guard that has stood many tries may not depend on the input at all. */
        amount /= tries;
        range_each(way, branch->successors)
            if (map->blocks.items[map->successors.items[way]].counter != NONE)
                claim_slot(aim, sampler, map->blocks.items[map->successors.items[way]].counter,
                           amount);
        range_each(hook, branch->hooks)
            branch_distances_claim_closest(&aim->branch_distances, hook, aim->corpus, sampler,
                                           4 * amount);
    }
    sampler_close(sampler, aim->corpus);
}

static uint8_t nearness_of(const struct aim *aim, uint32_t slot)
{
    uint32_t block = program_block_of(aim->program, slot);

    if (branch_distances_is_notable(&aim->branch_distances, aim->corpus->pool->seen[SEEN_TARGETED],
                                    slot))
        return NEARNESS_FUNCTION;
    return block < aim->block_count ? aim->nearness[block] : NEARNESS_FAR;
}

/* Far features are so many that in one sampler they would outweigh the close ones. */
static void weigh_targeted(struct aim *aim, const uint32_t *frequencies)
{
    static const double by_nearness[] = {NEARNESS_WEIGHTS};
    const struct corpus *corpus = aim->corpus;

    sampler_open(&aim->close, corpus);
    sampler_open(&aim->far, corpus);
    /* The seen-map starts afresh when the first target is reached, without the entry that did. */
    array_each(counter, &aim->counters)
        if (corpus->pool->seen[SEEN_ALL][*counter] && !corpus->pool->seen[SEEN_TARGETED][*counter])
            claim_slot(aim, &aim->close, *counter,
                       by_nearness[NEARNESS_TARGET] *
                           slot_rarity(corpus, frequencies, SEEN_ALL, *counter));
    for (uint32_t entry = 0; entry < corpus->entries.count; entry++)
        if (corpus->entries.items[entry].is_lead)
            sampler_add(&aim->close, entry, by_nearness[NEARNESS_TARGET]);
    array_each(feature, &corpus->rated[SEEN_TARGETED]) {
        uint32_t slot = FEATURE_SLOT(*feature);
        uint8_t nearness = nearness_of(aim, slot);

        if (slot >= VALUE_SLOT_FIRST && nearness == NEARNESS_FAR)
            continue;
        sampler_add(nearness == NEARNESS_FAR ? &aim->far : &aim->close,
                    corpus_top_rated(corpus, SEEN_TARGETED, *feature),
                    by_nearness[nearness] * slot_rarity(corpus, frequencies, SEEN_TARGETED, slot));
    }
    sampler_close(&aim->close, corpus);
    sampler_close(&aim->far, corpus);
}

void aim_weigh(struct aim *aim, const uint32_t *frequencies)
{
    weigh_approach(aim, frequencies, &aim->approach);
    weigh_targeted(aim, frequencies);
}

uint32_t aim_draw(const struct aim *aim, struct rng *rng)
{
    uint32_t near = sampler_draw(&aim->approach, rng);
    uint32_t there = sampler_draw(&aim->close, rng);

    if (there == NONE || rng_one_in(rng, FAR_ODDS))
        there = sampler_draw(&aim->far, rng);
    /* One input may be all that stands at a guard, and it must not take every turn. */
    if (near != NONE && rng_unit(rng) * aim->corpus->entries.items[near].spent > GUARD_TURNS)
        near = NONE;
    return there == NONE || (near != NONE && rng_one_in(rng, APPROACH_ODDS)) ? near : there;
}
