#include "miner/neighbourhood.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "patchmap/marks/marks.h"

static uint64_t key_of(const char *symbol, const char *file)
{
    return hash_combine(hash_text(symbol), hash_text(file));
}

static void add_function(struct table *near, const struct map *map, uint32_t index)
{
    const struct map_function *function = &map->functions.items[index];

    table_add(near, key_of(map_text(map, function->symbol), map_text(map, function->file)));
}

static void add_surroundings(struct table *near, const struct program *program, uint32_t function)
{
    const struct map *map = &program->map;
    const struct links *links = &program->links;

    add_function(near, map, function);
    lists_each(set, &links->sets, function)
        lists_each(ref, &links->users, *set)
            if (map->refs.items[*ref].kind == REF_CALL)
                add_function(near, map, map->blocks.items[links->ref_blocks[*ref]].function);
    range_each(block, map->functions.items[function].blocks)
        range_each(ref, map->blocks.items[block].refs)
            if (map->refs.items[ref].kind == REF_CALL && links->ref_sets[ref] != NONE)
                lists_each(callee, &links->members, links->ref_sets[ref])
                    add_function(near, map, *callee);
}

int neighbourhood_silence_others(const struct change *change, const struct program *program,
                                 struct executor *executor, struct error *error)
{
    const struct invariants *observed = &program->probes.observed;
    struct table changed = {0}, near = {0};
    index_array blocks = {0};
    int status = marks_find(change, program, &blocks, error);

    array_each(block, &blocks)
        if (table_add(&changed, program->map.blocks.items[*block].function))
            add_surroundings(&near, program, program->map.blocks.items[*block].function);
    array_each(function, &observed->functions) {
        uint64_t key = key_of(invariants_text(observed, function->symbol),
                              invariants_text(observed, function->file));

        range_each(block, function->blocks)
            probing_silence(executor, block, table_get(&near, key) == NONE);
    }
    table_free(&changed);
    table_free(&near);
    array_free(&blocks);
    return status;
}
