/* A hash table from 64-bit keys to indexes. A zeroed table is empty. */
#ifndef GIMLET_COMMON_BASE_TABLE_H
#define GIMLET_COMMON_BASE_TABLE_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/memory.h"

struct table {
    struct table_cell *cells;
    uint32_t count, capacity;
};

/* Returns NONE for a key that is absent. */
uint32_t table_get(const struct table *table, uint64_t key);
/* `value` must not be NONE. */
void table_put(struct table *table, uint64_t key, uint32_t value);
/* For use as a set: returns whether the key is new. */
bool table_add(struct table *table, uint64_t key);
void table_clear(struct table *table);
void table_free(struct table *table);

#endif
