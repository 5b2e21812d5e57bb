#include "graph/recursion.h"

#include <stdlib.h>
#include <string.h>

struct walk {
    const struct program *program;
    bool *found; /* by function */
    index_array work;
};

static void find(struct walk *walk, uint32_t function)
{
    if (!walk->found[function])
        array_push(&walk->work, function);
    walk->found[function] = true;
}

static void find_callees(struct walk *walk, uint32_t function)
{
    const struct map *map = &walk->program->map;
    const struct links *links = &walk->program->links;

    range_each(block, map->functions.items[function].blocks)
        range_each(ref, map->blocks.items[block].refs)
            if (map->refs.items[ref].kind == REF_CALL && links->ref_sets[ref] != NONE)
                lists_each(callee, &links->members, links->ref_sets[ref])
                    find(walk, *callee);
}

static void find_callers(struct walk *walk, uint32_t function)
{
    const struct map *map = &walk->program->map;
    const struct links *links = &walk->program->links;

    lists_each(set, &links->sets, function)
        lists_each(ref, &links->users, *set)
            if (map->refs.items[*ref].kind == REF_CALL)
                find(walk, map->blocks.items[links->ref_blocks[*ref]].function);
}

/* The start is among those found only if a step leads back to it. */
static bool *closure(const struct program *program, uint32_t start,
                     void (*step)(struct walk *, uint32_t))
{
    struct walk walk = {program, memory_zeroed(program->map.functions.count, sizeof(bool)), {0}};

    step(&walk, start);
    while (walk.work.count)
        step(&walk, walk.work.items[--walk.work.count]);
    array_free(&walk.work);
    return walk.found;
}

uint32_t recursion_leader(const struct program *program, uint32_t function)
{
    const struct map *map = &program->map;
    bool *below = closure(program, function, find_callees);
    bool *above = closure(program, function, find_callers);
    uint32_t leader = NONE;

    for (uint32_t i = 0; i < map->functions.count; i++)
        if (below[i] && above[i] &&
            (leader == NONE || strcmp(map_text(map, map->functions.items[i].name),
                                      map_text(map, map->functions.items[leader].name)) < 0))
            leader = i;
    free(below);
    free(above);
    return leader;
}
