#include "fuzzer/search/vicinity.h"

#include <stdlib.h>

enum {
    ADJACENT_STEPS = 4
};

static void raise_to(uint8_t *nearness, uint32_t block, uint8_t level, index_array *raised)
{
    if (nearness[block] >= level)
        return;
    nearness[block] = level;
    if (raised)
        array_push(raised, block);
}

static void mark_adjacent(const struct program *program, uint8_t *nearness, index_array *close)
{
    const struct map *map = &program->map;

    for (uint32_t step = 0, at = 0; step < ADJACENT_STEPS; step++) {
        for (uint32_t end = close->count; at < end; at++) {
            uint32_t block = close->items[at];

            range_each(way, map->blocks.items[block].successors)
                raise_to(nearness, map->successors.items[way], NEARNESS_ADJACENT, close);
            lists_each(before, &program->links.predecessors, block)
                raise_to(nearness, *before, NEARNESS_ADJACENT, close);
        }
    }
}

/* Counters are on the ways out of a block, so those show what the block did with what it read. */
static void mark_users(const struct program *program, uint8_t *nearness, const index_array *close)
{
    const struct map *map = &program->map;
    struct table written = {0};

    array_each(block, close) {
        range_each(i, map->blocks.items[*block].refs) {
            const struct map_ref *ref = &map->refs.items[i];

            if (ref->kind == REF_FIELD_WRITE || ref->kind == REF_GLOBAL_WRITE)
                table_add(&written, ref->name);
        }
    }
    for (uint32_t i = 0; i < map->refs.count; i++) {
        const struct map_ref *ref = &map->refs.items[i];
        uint32_t block = program->links.ref_blocks[i];

        if ((ref->kind != REF_FIELD_READ && ref->kind != REF_GLOBAL_READ) ||
            table_get(&written, ref->name) == NONE)
            continue;
        raise_to(nearness, block, NEARNESS_USER, NULL);
        range_each(way, map->blocks.items[block].successors)
            raise_to(nearness, map->successors.items[way], NEARNESS_USER, NULL);
    }
    table_free(&written);
}

uint8_t *vicinity_of(const struct program *program, struct indexes targets)
{
    const struct map *map = &program->map;
    uint8_t *nearness = memory_zeroed(map->blocks.count, sizeof *nearness);
    struct table functions = {0};
    index_array close = {0};

    for (uint32_t i = 0; i < targets.count; i++) {
        raise_to(nearness, targets.items[i], NEARNESS_TARGET, &close);
        if (table_add(&functions, map->blocks.items[targets.items[i]].function))
            range_each(block, map_function_of(map, targets.items[i])->blocks)
                raise_to(nearness, block, NEARNESS_FUNCTION, NULL);
    }
    mark_adjacent(program, nearness, &close);
    mark_users(program, nearness, &close);
    array_free(&close);
    table_free(&functions);
    return nearness;
}
