#include "common/formats/invariants.h"

#include <stdlib.h>

void invariants_add_function(struct invariants *set, const char *symbol, const char *file,
                             uint64_t shape)
{
    struct mined_function function = {.shape = shape, .blocks.first = set->blocks.count};

    function.symbol = intern_text(&set->strings, symbol);
    function.file = intern_text(&set->strings, file);
    array_push(&set->functions, function);
}

void invariants_add_block(struct invariants *set, uint32_t ordinal, uint32_t inputs)
{
    uint32_t function = set->functions.count - 1;

    array_push(&set->blocks,
               {function, ordinal, inputs, {set->values.count, 0}, {set->all.count, 0}});
    set->functions.items[function].blocks.count++;
}

void invariants_add_value(struct invariants *set, const char *name, uint8_t type)
{
    array_push(&set->values, {intern_text(&set->strings, name), type});
    set->blocks.items[set->blocks.count - 1].values.count++;
}

void invariants_add(struct invariants *set, uint32_t line, bool reused, struct formula formula)
{
    array_push(&set->all, {set->blocks.count - 1, line, reused, formula});
    set->blocks.items[set->blocks.count - 1].invariants.count++;
}

void invariants_free(struct invariants *set)
{
    intern_free(&set->strings);
    array_free(&set->functions);
    array_free(&set->blocks);
    array_free(&set->values);
    array_free(&set->all);
}
