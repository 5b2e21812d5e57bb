#include "fuzzer/feedback/vicinity.h"

#include <stdlib.h>

#include "fuzzer/tuning.h"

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
static void mark_user(const struct map *map, uint8_t *nearness, uint32_t block)
{
    raise_to(nearness, block, NEARNESS_USER, NULL);
    range_each(way, map->blocks.items[block].successors)
        raise_to(nearness, map->successors.items[way], NEARNESS_USER, NULL);
}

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
        mark_user(map, nearness, block);
    }
    table_free(&written);
}

static void mark_callers(const struct program *program, uint8_t *nearness, uint32_t function)
{
    lists_each(set, &program->links.sets, function) {
        if (*set >= program->links.first_indirect_set)
            continue;
        lists_each(ref, &program->links.users, *set)
            mark_user(&program->map, nearness, program->links.ref_blocks[*ref]);
    }
}

/* What a changed block calls does the change's work, unless half the program calls it too. */
static void mark_callees(const struct program *program, uint8_t *nearness, uint32_t target,
                         index_array *writers)
{
    const struct map *map = &program->map;

    range_each(ref, map->blocks.items[target].refs) {
        uint32_t set = program->links.ref_sets[ref];

        if (map->refs.items[ref].kind != REF_CALL || set == NONE ||
            lists_get(&program->links.users, set).count > UTILITY_CALLERS)
            continue;
        lists_each(callee, &program->links.members, set)
            range_each(block, map->functions.items[*callee].blocks)
                raise_to(nearness, block, NEARNESS_FUNCTION, writers);
    }
}

static void mark_functions(const struct program *program, uint8_t *nearness, struct indexes targets)
{
    const struct map *map = &program->map;
    struct table functions = {0}, files = {0};

    for (uint32_t i = 0; i < targets.count; i++) {
        uint32_t function = map->blocks.items[targets.items[i]].function;

        if (!table_add(&functions, function))
            continue;
        table_add(&files, map->functions.items[function].file);
        range_each(block, map->functions.items[function].blocks)
            raise_to(nearness, block, NEARNESS_FUNCTION, NULL);
        mark_callers(program, nearness, function);
    }
    array_each(function, &map->functions)
        if (table_get(&files, function->file) != NONE)
            range_each(block, function->blocks)
                raise_to(nearness, block, NEARNESS_FILE, NULL);
    table_free(&functions);
    table_free(&files);
}

uint8_t *vicinity_of(const struct program *program, struct indexes targets)
{
    uint8_t *nearness = memory_zeroed(program->map.blocks.count, sizeof *nearness);
    index_array writers = {0};

    for (uint32_t i = 0; i < targets.count; i++)
        raise_to(nearness, targets.items[i], NEARNESS_TARGET, &writers);
    mark_adjacent(program, nearness, &writers);
    for (uint32_t i = 0; i < targets.count; i++)
        mark_callees(program, nearness, targets.items[i], &writers);
    mark_functions(program, nearness, targets);
    mark_users(program, nearness, &writers);
    array_free(&writers);
    return nearness;
}
