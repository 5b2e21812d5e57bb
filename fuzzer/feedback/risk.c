#include "fuzzer/feedback/risk.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/tuning.h"

struct rated_block {
    uint32_t block, risk;
};

/* Projects wrap these in names of their own, such as xmlFree() and png_malloc(). */
static bool handles_memory(const char *function)
{
    static const char *const parts[] = {"alloc", "free", "release", "destroy", "delete", "unref",
                                        "cpy",   "copy", "move",    "cat",     "printf", "_Zd"};

    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strcasestr(function, parts[i]))
            return true;
    return false;
}

static uint32_t risk_of(const struct map *map, const struct map_block *block)
{
    uint32_t risk = 0;

    range_each(i, block->hooks) {
        const struct map_hook *hook = &map->hooks.items[i];

        if (map_hook_is_access(hook->kind))
            risk += RISK_OF_ACCESS;
        else if (hook->kind == HOOK_COMPARE)
            risk += hook->relation > RELATION_NE ? RISK_OF_BOUND : RISK_OF_TEST;
    }
    range_each(i, block->refs)
        if (map->refs.items[i].kind == REF_CALL &&
            handles_memory(map_text(map, map->refs.items[i].name)))
            risk += RISK_OF_MEMORY_CALL;
    return risk;
}

static int riskiest_first(const void *a, const void *b)
{
    const struct rated_block *first = a, *second = b;

    return first->risk != second->risk ? ORDER(second->risk, first->risk)
                                       : ORDER(first->block, second->block);
}

void risk_choose(const struct map *map, struct indexes blocks, uint32_t count, index_array *chosen)
{
    ARRAY(struct rated_block) rated = {0};

    for (uint32_t i = 0; i < blocks.count; i++)
        array_push(&rated, {blocks.items[i], risk_of(map, &map->blocks.items[blocks.items[i]])});
    array_sort(&rated, riskiest_first);
    rated.count = MIN(rated.count, count);
    array_each(item, &rated)
        array_push(chosen, item->block);
    array_free(&rated);
}
