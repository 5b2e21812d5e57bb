#include "report/frontier.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "graph/ranking.h"

void frontier_init(struct frontier *frontier, const struct coverage *coverage)
{
    bool *reached = memory_zeroed(coverage->blocks.count, sizeof *reached);

    for (uint32_t i = 0; i < coverage->blocks.count; i++)
        reached[i] = coverage_reached(coverage, i);
    *frontier = (struct frontier){coverage, .writers = writers_find(coverage)};
    terrain_init(&frontier->terrain, coverage->program, reached);
    command_options_find(coverage->program, &frontier->options);
}

void frontier_free(struct frontier *frontier)
{
    free((bool *)frontier->terrain.reached);
    terrain_free(&frontier->terrain);
    array_free(&frontier->blockers);
    array_free(&frontier->comparisons);
    command_options_free(&frontier->options);
    free(frontier->writers);
    table_free(&frontier->added);
    table_free(&frontier->ways);
    *frontier = (struct frontier){0};
}

void frontier_rank(struct frontier *frontier)
{
    blockers_list(&frontier->terrain, &frontier->blockers);
    blockers_rank(&frontier->terrain, &frontier->blockers, UINT32_MAX);
    array_each(blocker, &frontier->blockers)
        array_push(&frontier->comparisons, observed_of(frontier->coverage->program, blocker));
}

uint32_t frontier_find(const struct frontier *frontier, const struct blocker *blocker)
{
    const struct map *map = &frontier->coverage->program->map;
    uint64_t key = blocker_key(map, blocker);

    array_each(known, &frontier->blockers)
        if (blocker_key(map, known) == key)
            return (uint32_t)(known - frontier->blockers.items);
    return NONE;
}

uint32_t frontier_add_before(struct frontier *frontier, uint32_t block)
{
    struct blocker found = {BLOCKER_DEAD_END, block, .next = block};

    if (!frontier->terrain.reached[block] && !blocker_before(&frontier->terrain, block, &found))
        return NONE;

    uint64_t key = blocker_key(&frontier->coverage->program->map, &found);
    uint32_t known = table_get(&frontier->added, key);
    bool is_new_way = table_add(&frontier->ways, hash_combine(key, found.way));

    if (known != NONE) {
        frontier->blockers.items[known].others += is_new_way;
        return known;
    }
    table_put(&frontier->added, key, frontier->blockers.count);
    blocker_measure(&frontier->terrain, &found);
    array_push(&frontier->blockers, found);
    array_push(&frontier->comparisons, observed_of(frontier->coverage->program, &found));
    return frontier->blockers.count - 1;
}

uint32_t frontier_crash(const struct frontier *frontier, uint32_t index)
{
    const struct coverage *coverage = frontier->coverage;
    const struct blocker *blocker = &frontier->blockers.items[index];
    uint32_t input = coverage->blocks.items[blocker->block].witness;

    return blocker->kind == BLOCKER_DEAD_END && input < coverage->inputs.count &&
                   coverage->inputs.items[input].outcome >= OUTCOME_CRASH
               ? input
               : NONE;
}

const char *frontier_nearest_input(const struct frontier *frontier, uint32_t index)
{
    const struct coverage *coverage = frontier->coverage;
    uint32_t input = frontier->comparisons.items[index].input;

    if (input == NONE)
        input = coverage->blocks.items[frontier->blockers.items[index].block].witness;
    return coverage_input_path(coverage, input);
}
