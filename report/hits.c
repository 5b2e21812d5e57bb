#include "report/hits.h"

enum {
    /* Blocks come nearly in the order of flow, so only chains of calls need several. */
    SWEEPS = 8
};

static uint64_t hits_out_of(const struct coverage *coverage, const struct map_block *branch)
{
    uint64_t hits = 0;

    range_each(way, branch->successors)
        hits += coverage->blocks.items[coverage->program->map.successors.items[way]].hits;
    return hits;
}

static uint64_t hits_of_callers(const struct coverage *coverage, uint32_t function)
{
    const struct program *program = coverage->program;
    uint64_t hits = 0;

    lists_each(set, &program->links.sets, function)
        lists_each(ref, &program->links.users, *set)
            if (program->map.refs.items[*ref].kind == REF_CALL)
                hits += coverage->blocks.items[program->links.ref_blocks[*ref]].hits;
    return hits;
}

static uint64_t hits_into(const struct coverage *coverage, uint32_t block)
{
    const struct map *map = &coverage->program->map;
    uint64_t hits = 0;

    if (block == map_function_of(map, block)->blocks.first)
        return hits_of_callers(coverage, map->blocks.items[block].function);
    lists_each(before, &coverage->program->links.predecessors, block) {
        const struct map_block *source = &map->blocks.items[*before];

        if (source->exit == EXIT_FLOW && map_successor(map, source, 0) == block)
            hits += coverage->blocks.items[*before].hits;
    }
    return hits;
}

void hits_estimate(struct coverage *coverage)
{
    const struct map *map = &coverage->program->map;

    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (uint32_t i = 0; i < map->blocks.count; i++) {
            const struct map_block *block = &map->blocks.items[i];
            struct covered_block *covered = &coverage->blocks.items[i];

            if (block->counter != NONE || covered->witness == NONE)
                continue;

            uint64_t hits = block->exit == EXIT_CONDITION || block->exit == EXIT_SWITCH
                                ? hits_out_of(coverage, block)
                                : hits_into(coverage, i);

            covered->hits = MAX(hits, MAX(covered->inputs, 1));
        }
    }
}
