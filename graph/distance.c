#include "graph/distance.h"

#include <stdlib.h>
#include <string.h>

/* Steps are small integers, so a ring of buckets serves as Dijkstra's queue. */
enum {
    RING = 64
};

struct search {
    const struct program *program;
    uint16_t *distances;
    bool *sets_done;
    index_array ring[RING];
    uint32_t waiting;
};

static void offer(struct search *search, uint32_t block, uint32_t distance)
{
    if (distance >= search->distances[block])
        return;
    search->distances[block] = (uint16_t)distance;
    array_push(&search->ring[distance % RING], block);
    search->waiting++;
}

static uint32_t call_cost(const struct program *program, uint32_t set, uint32_t ref)
{
    uint8_t kind = program->map.refs.items[ref].kind;
    uint32_t choices = lists_get(&program->links.members, set).count;

    if (kind == REF_INDIRECT_CALL)
        return 2 + 2 * (31 - (uint32_t)__builtin_clz(MIN(choices, 1024)));
    /* Whoever takes a function's address is arranging for it to be called. */
    return kind == REF_ADDRESS ? 2 : 0;
}

static void expand(struct search *search, uint32_t block, uint32_t distance)
{
    const struct program *program = search->program;
    const struct map *map = &program->map;

    lists_each(before, &program->links.predecessors, block) {
        const struct map_block *source = &map->blocks.items[*before];
        bool certain = source->exit == EXIT_FLOW && map_successor(map, source, 0) == block;

        offer(search, *before, distance + !certain);
    }
    if (block != map_function_of(map, block)->blocks.first)
        return;
    lists_each(set, &program->links.sets, map->blocks.items[block].function) {
        if (search->sets_done[*set])
            continue;
        search->sets_done[*set] = true;
        lists_each(ref, &program->links.users, *set)
            offer(search, program->links.ref_blocks[*ref],
                  distance + call_cost(program, *set, *ref));
    }
}

uint16_t *distances_to(const struct program *program, struct indexes targets)
{
    uint32_t count = program->map.blocks.count;
    struct search search = {
        .program = program,
        .distances = memory_zeroed(count, sizeof *search.distances),
        .sets_done = memory_zeroed(program->links.set_count, sizeof *search.sets_done),
    };

    memset(search.distances, 0xff, count * sizeof *search.distances);
    for (uint32_t i = 0; i < targets.count; i++)
        offer(&search, targets.items[i], 0);
    for (uint32_t distance = 0; search.waiting; distance++) {
        index_array *bucket = &search.ring[distance % RING];

        for (; bucket->count; search.waiting--) {
            uint32_t block = bucket->items[--bucket->count];

            if (search.distances[block] == distance)
                expand(&search, block, distance);
        }
    }
    for (size_t i = 0; i < RING; i++)
        array_free(&search.ring[i]);
    free(search.sets_done);
    return search.distances;
}
