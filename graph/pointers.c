#include "graph/pointers.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

enum use {
    USE_CALLED = 1 << 0,     /* by name, in a block that has run */
    USE_NAMED = 1 << 1,      /* some block takes its address */
    USE_REGISTERED = 1 << 2, /* one that has run does */
};

static unsigned uses_of(const struct program *program, const bool *reached, uint32_t function)
{
    const struct links *links = &program->links;
    unsigned uses = 0;

    lists_each(set, &links->sets, function) {
        if (*set >= links->first_indirect_set)
            continue;
        lists_each(ref, &links->users, *set) {
            bool ran = reached[links->ref_blocks[*ref]];

            if (program->map.refs.items[*ref].kind == REF_ADDRESS)
                uses |= USE_NAMED | (ran ? USE_REGISTERED : 0);
            else if (ran)
                uses |= USE_CALLED;
        }
    }
    return uses;
}

/* The runtime calls these, and no table. */
static bool is_entry_point(const struct map *map, const struct map_function *function)
{
    const char *name = map_text(map, function->name);

    return strcmp(name, "main") == 0 || text_starts_with(name, "LLVMFuzzer");
}

/* Notes the sets of a function that has run although no code that ran names it. */
static void note_table(struct pointers *pointers, const struct program *program, uint32_t index,
                       bool *sets_elsewhere)
{
    const struct map_function *function = &program->map.functions.items[index];

    if (is_entry_point(&program->map, function))
        return;
    lists_each(set, &program->links.sets, index) {
        pointers->sets_tabled[*set] |= pointers->sets_called[*set];
        sets_elsewhere[*set] |=
            pointers->sets_called[*set] && !(function->flags & FUNCTION_ADDRESS_TAKEN);
    }
}

/* The map cannot show a table in another unit than the function's. One of its fellows can. */
static enum exposure exposure_of(const struct program *program, uint32_t function, unsigned uses,
                                 const bool *sets_elsewhere)
{
    if (uses & USE_NAMED)
        return uses & USE_REGISTERED ? EXPOSURE_REGISTERED : EXPOSURE_NONE;
    if (program->map.functions.items[function].flags & FUNCTION_ADDRESS_TAKEN)
        return EXPOSURE_TABLE;
    lists_each(set, &program->links.sets, function)
        if (sets_elsewhere[*set])
            return EXPOSURE_TABLE;
    return EXPOSURE_NONE;
}

void pointers_find(struct pointers *pointers, const struct program *program, const bool *reached)
{
    const struct map *map = &program->map;
    const struct links *links = &program->links;
    unsigned *uses = memory_zeroed(map->functions.count, sizeof *uses);
    bool *sets_elsewhere = memory_zeroed(links->set_count, sizeof *sets_elsewhere);

    pointers->exposures = memory_zeroed(map->functions.count, sizeof *pointers->exposures);
    pointers->sets_called = memory_zeroed(links->set_count, sizeof *pointers->sets_called);
    pointers->sets_tabled = memory_zeroed(links->set_count, sizeof *pointers->sets_tabled);
    for (uint32_t set = links->first_indirect_set; set < links->set_count; set++)
        lists_each(ref, &links->users, set)
            pointers->sets_called[set] |= reached[links->ref_blocks[*ref]];
    for (uint32_t i = 0; i < map->functions.count; i++) {
        uses[i] = uses_of(program, reached, i);
        if (reached[map->functions.items[i].blocks.first] &&
            !(uses[i] & (USE_CALLED | USE_REGISTERED)))
            note_table(pointers, program, i, sets_elsewhere);
    }
    for (uint32_t i = 0; i < map->functions.count; i++)
        pointers->exposures[i] = (uint8_t)exposure_of(program, i, uses[i], sets_elsewhere);
    free(uses);
    free(sets_elsewhere);
}

void pointers_free(struct pointers *pointers)
{
    free(pointers->exposures);
    free(pointers->sets_called);
    free(pointers->sets_tabled);
    *pointers = (struct pointers){0};
}
