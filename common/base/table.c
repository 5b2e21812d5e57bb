#include "common/base/table.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

struct table_cell {
    uint64_t key;
    uint32_t successor; /* the value plus one, so that zeroed cells are empty */
};

static struct table_cell *find(const struct table *table, uint64_t key)
{
    uint32_t mask = table->capacity - 1;
    uint32_t at = (uint32_t)hash_combine(0, key) & mask;

    while (table->cells[at].successor && table->cells[at].key != key)
        at = (at + 1) & mask;
    return &table->cells[at];
}

static void grow(struct table *table)
{
    struct table old = *table;

    table->capacity = old.capacity ? old.capacity * 2 : 32;
    table->cells = memory_zeroed(table->capacity, sizeof *table->cells);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.cells[i].successor)
            *find(table, old.cells[i].key) = old.cells[i];
    free(old.cells);
}

uint32_t table_get(const struct table *table, uint64_t key)
{
    return table->count ? find(table, key)->successor - 1 : NONE;
}

void table_put(struct table *table, uint64_t key, uint32_t value)
{
    if (table->count >= table->capacity / 2)
        grow(table);

    struct table_cell *cell = find(table, key);

    table->count += !cell->successor;
    *cell = (struct table_cell){key, value + 1};
}

bool table_add(struct table *table, uint64_t key)
{
    if (table_get(table, key) != NONE)
        return false;
    table_put(table, key, 0);
    return true;
}

void table_clear(struct table *table)
{
    if (table->count)
        memset(table->cells, 0, table->capacity * sizeof *table->cells);
    table->count = 0;
}

void table_free(struct table *table)
{
    free(table->cells);
    *table = (struct table){0};
}
