#include "graph/links.h"

#include <stdlib.h>

#include "common/base/hash.h"

struct pair {
    uint32_t from, to;
};

typedef ARRAY(struct pair) pair_array;

struct builder {
    struct links *links;
    const struct map *map;
    struct table sets_by_key;
    pair_array memberships; /* set, function */
};

static struct lists lists_from(const pair_array *pairs, uint32_t count, bool reversed)
{
    struct lists lists = {memory_zeroed(count + (size_t)2, sizeof(uint32_t)),
                          memory_zeroed(pairs->count, sizeof(uint32_t))};

    array_each(pair, pairs)
        lists.starts[(reversed ? pair->to : pair->from) + 2]++;
    for (uint32_t i = 0; i < count; i++)
        lists.starts[i + 2] += lists.starts[i + 1];
    array_each(pair, pairs)
        lists.items[lists.starts[(reversed ? pair->to : pair->from) + 1]++] =
            reversed ? pair->from : pair->to;
    return lists;
}

static void join_set(struct builder *builder, uint64_t key, uint32_t function)
{
    uint32_t set = table_get(&builder->sets_by_key, key);

    if (set == NONE)
        table_put(&builder->sets_by_key, key, set = builder->links->set_count++);
    array_push(&builder->memberships, {set, function});
}

static uint64_t exact_key(uint32_t hash)
{
    return hash_combine('e', hash);
}

static uint64_t coarse_key(uint32_t hash)
{
    return hash_combine('c', hash);
}

static void add_named_sets(struct builder *builder)
{
    const struct map *map = builder->map;

    for (uint32_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        join_set(builder, function->key, i);
        range_each(ref, map->blocks.items[function->blocks.first].refs)
            if (map->refs.items[ref].kind == REF_ALIAS)
                join_set(builder, map->refs.items[ref].key, i);
    }
}

/* A table in another unit can hold a public function's address without the map showing it. That is
   likely only of one that nothing calls by name. */
static void add_indirect_sets(struct builder *builder)
{
    const struct map *map = builder->map;
    struct table called = {0}, taken = {0};

    array_each(ref, &map->refs)
        if (ref->kind == REF_CALL || ref->kind == REF_ADDRESS)
            table_add(ref->kind == REF_CALL ? &called : &taken, ref->key);
    for (uint32_t i = 0; i < map->functions.count; i++) {
        const struct map_function *function = &map->functions.items[i];

        if (function->flags & FUNCTION_ADDRESS_TAKEN || table_get(&taken, function->key) != NONE) {
            join_set(builder, exact_key(function->signature.exact), i);
            join_set(builder, coarse_key(function->signature.coarse), i);
        } else if (function->flags & FUNCTION_PUBLIC && table_get(&called, function->key) == NONE) {
            join_set(builder, exact_key(function->signature.exact), i);
        }
    }
    table_free(&called);
    table_free(&taken);
}

static uint32_t set_of(const struct builder *builder, const struct map_ref *ref)
{
    if (ref->kind == REF_CALL || ref->kind == REF_ADDRESS)
        return table_get(&builder->sets_by_key, ref->key);
    if (ref->kind != REF_INDIRECT_CALL)
        return NONE;

    uint32_t set = table_get(&builder->sets_by_key, exact_key((uint32_t)(ref->key >> 32)));

    return set != NONE ? set : table_get(&builder->sets_by_key, coarse_key((uint32_t)ref->key));
}

static void link_blocks(struct builder *builder)
{
    const struct map *map = builder->map;
    struct links *links = builder->links;
    pair_array edges = {0}, uses = {0};

    links->ref_sets = memory_zeroed(map->refs.count, sizeof *links->ref_sets);
    links->ref_blocks = memory_zeroed(map->refs.count, sizeof *links->ref_blocks);
    for (uint32_t block = 0; block < map->blocks.count; block++) {
        range_each(i, map->blocks.items[block].successors)
            array_push(&edges, {map->successors.items[i], block});
        range_each(ref, map->blocks.items[block].refs) {
            links->ref_blocks[ref] = block;
            links->ref_sets[ref] = set_of(builder, &map->refs.items[ref]);
            if (links->ref_sets[ref] != NONE)
                array_push(&uses, {links->ref_sets[ref], ref});
        }
    }
    links->predecessors = lists_from(&edges, map->blocks.count, false);
    links->users = lists_from(&uses, links->set_count, false);
    array_free(&edges);
    array_free(&uses);
}

void links_build(struct links *links, const struct map *map)
{
    struct builder builder = {.links = links, .map = map};

    *links = (struct links){0};
    add_named_sets(&builder);
    links->first_indirect_set = links->set_count;
    add_indirect_sets(&builder);
    links->members = lists_from(&builder.memberships, links->set_count, false);
    links->sets = lists_from(&builder.memberships, map->functions.count, true);
    link_blocks(&builder);
    array_free(&builder.memberships);
    table_free(&builder.sets_by_key);
}

void links_free(struct links *links)
{
    struct lists *all[] = {&links->predecessors, &links->members, &links->sets, &links->users};

    for (size_t i = 0; i < COUNT_OF(all); i++) {
        free(all[i]->starts);
        free(all[i]->items);
    }
    free(links->ref_sets);
    free(links->ref_blocks);
    *links = (struct links){0};
}
