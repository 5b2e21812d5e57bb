#include "harness/callees.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

struct finder {
    const struct map *map;
    const struct links *links;
    struct table stores;       /* a function with a field that may hold it */
    bool *is_stored, *escapes; /* by function: its address goes to a field; to somewhere unknown */
    struct table edges;
};

static bool note_writes(struct finder *finder, struct range blocks, uint32_t function)
{
    bool found = false;

    range_each(block, blocks) {
        range_each(i, finder->map->blocks.items[block].refs) {
            const struct map_ref *ref = &finder->map->refs.items[i];

            if (ref->kind == REF_FIELD_WRITE || ref->kind == REF_GLOBAL_WRITE) {
                table_add(&finder->stores, hash_combine(function, ref->name));
                found = true;
            }
        }
    }
    return found;
}

/* An address is stored where it is taken, or by a function that is called there to register it. */
static void note_address(struct finder *finder, uint32_t block, uint32_t function)
{
    bool found = note_writes(finder, (struct range){block, 1}, function);

    range_each(i, finder->map->blocks.items[block].refs)
        if (finder->map->refs.items[i].kind == REF_CALL && finder->links->ref_sets[i] != NONE)
            lists_each(callee, &finder->links->members, finder->links->ref_sets[i])
                found |=
                    note_writes(finder, finder->map->functions.items[*callee].blocks, function);
    finder->is_stored[function] |= found;
    finder->escapes[function] |= !found;
}

static bool reads_field(const struct finder *finder, struct range blocks, uint32_t holding)
{
    range_each(block, blocks) {
        range_each(i, finder->map->blocks.items[block].refs) {
            const struct map_ref *ref = &finder->map->refs.items[i];

            if ((ref->kind == REF_FIELD_READ || ref->kind == REF_GLOBAL_READ) &&
                (holding == NONE ||
                 table_get(&finder->stores, hash_combine(holding, ref->name)) != NONE))
                return true;
        }
    }
    return false;
}

static bool may_call_through_pointer(const struct finder *finder, uint32_t ref, uint32_t callee)
{
    uint32_t block = finder->links->ref_blocks[ref];

    if (!finder->is_stored[callee] || finder->escapes[callee] ||
        reads_field(finder, map_function_of(finder->map, block)->blocks, callee))
        return true;
    /* A caller may have read the field, and passed the pointer on with its type unchanged. */
    return !reads_field(finder, (struct range){block, 1}, NONE) &&
           finder->map->refs.items[ref].key >> 32 ==
               finder->map->functions.items[callee].signature.exact;
}

/* As qsort() and pthread_once() do, code outside the map may call what it is given. */
static bool calls_out(const struct finder *finder, uint32_t block)
{
    range_each(i, finder->map->blocks.items[block].refs)
        if (finder->map->refs.items[i].kind == REF_CALL && finder->links->ref_sets[i] == NONE)
            return true;
    return false;
}

static void add_callees(struct finder *finder, uint32_t ref, struct callees *all)
{
    uint32_t block = finder->links->ref_blocks[ref];
    uint32_t caller = finder->map->blocks.items[block].function;
    uint8_t kind = finder->map->refs.items[ref].kind;

    lists_each(callee, &finder->links->members, finder->links->ref_sets[ref]) {
        bool may_call = kind == REF_CALL ||
                        (kind == REF_ADDRESS ? calls_out(finder, block)
                                             : may_call_through_pointer(finder, ref, *callee));

        if (may_call && table_add(&finder->edges, (uint64_t)caller << 33 | (uint64_t)*callee << 1 |
                                                      (kind == REF_CALL)))
            array_push(kind == REF_CALL ? &all[caller].by_name : &all[caller].by_pointer, *callee);
    }
}

struct callees *callees_find(const struct program *program)
{
    const struct map *map = &program->map;
    const struct links *links = &program->links;
    struct callees *all = memory_zeroed(map->functions.count, sizeof *all);
    struct finder finder = {map, links,
                            .is_stored = memory_zeroed(map->functions.count, sizeof(bool)),
                            .escapes = memory_zeroed(map->functions.count, sizeof(bool))};

    for (uint32_t i = 0; i < map->refs.count; i++)
        if (map->refs.items[i].kind == REF_ADDRESS && links->ref_sets[i] != NONE)
            lists_each(function, &links->members, links->ref_sets[i])
                note_address(&finder, links->ref_blocks[i], *function);
    for (uint32_t i = 0; i < map->refs.count; i++)
        if (links->ref_sets[i] != NONE)
            add_callees(&finder, i, all);
    table_free(&finder.stores);
    table_free(&finder.edges);
    free(finder.is_stored);
    free(finder.escapes);
    return all;
}

void callees_free(struct callees *callees, const struct program *program)
{
    for (uint32_t i = 0; i < program->map.functions.count; i++) {
        array_free(&callees[i].by_name);
        array_free(&callees[i].by_pointer);
    }
    free(callees);
}

bool *callees_from_entry(const struct program *program)
{
    const struct map *map = &program->map;
    struct callees *callees = callees_find(program);
    bool *is_called = memory_zeroed(map->functions.count, sizeof *is_called);
    index_array queue = {0};

    for (uint32_t i = 0; i < map->functions.count; i++) {
        const char *name = map_text(map, map->functions.items[i].name);

        if ((is_called[i] = !strcmp(name, "LLVMFuzzerTestOneInput") || !strcmp(name, "main")))
            array_push(&queue, i);
    }
    for (uint32_t i = 0; i < queue.count; i++) {
        array_each(callee, &callees[queue.items[i]].by_name) {
            if (!is_called[*callee])
                array_push(&queue, *callee);
            is_called[*callee] = true;
        }
    }
    array_free(&queue);
    callees_free(callees, program);
    return is_called;
}
