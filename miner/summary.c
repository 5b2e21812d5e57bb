#include "miner/summary.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

void summary_init(struct summary *summary, const uint8_t *types, uint32_t count)
{
    *summary = (struct summary){
        .count = count,
        .values = memory_zeroed(count, sizeof *summary->values),
        .pairs = memory_zeroed((size_t)count * count, sizeof *summary->pairs),
    };
    memcpy(summary->types, types, count);
    hull_init(&summary->hull, count);
}

void summary_free(struct summary *summary)
{
    free(summary->values);
    free(summary->pairs);
    hull_free(&summary->hull);
}

static void add_member(struct value_summary *value, uint64_t word)
{
    for (uint32_t i = 0; i < value->distinct; i++)
        if (value->members[i] == word)
            return;
    if (value->distinct < SET_LIMIT)
        value->members[value->distinct] = word;
    value->distinct++;
}

static void add_value(struct value_summary *value, uint8_t type, uint64_t word)
{
    if (!value->distinct || value_number(type, word) < value_number(type, value->least))
        value->least = word;
    if (!value->distinct || value_number(type, word) > value_number(type, value->most))
        value->most = word;
    if (value->distinct <= SET_LIMIT)
        add_member(value, word);
    value->was_zero |= !word;
    for (uint64_t next = value_magnitude(type, word); next && value->factor != 1;) {
        uint64_t rest = value->factor % next;

        value->factor = next;
        next = rest;
    }
}

static void add_pair(struct pair_summary *pair, uint8_t x_type, uint64_t x, uint8_t y_type,
                     uint64_t y)
{
    pair->signs |= sign_between(value_number(x_type, x), value_number(y_type, y));
    pair->not_square |= x != y * y;
    if (!pair->not_divisible)
        pair->not_divisible = !is_multiple(value_magnitude(x_type, x), value_magnitude(y_type, y));
}

void summary_add(struct summary *summary, const uint64_t *words)
{
    const uint8_t *types = summary->types;

    for (uint32_t x = 0; x < summary->count; x++) {
        add_value(&summary->values[x], types[x], words[x]);
        for (uint32_t y = 0; types[x] != VALUE_POINTER && y < summary->count; y++)
            if (x != y && types[y] != VALUE_POINTER)
                add_pair(&summary->pairs[x * summary->count + y], types[x], words[x], types[y],
                         words[y]);
    }
    hull_add(&summary->hull, types, words);
}
