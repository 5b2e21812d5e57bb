/* Byte strings, each stored once and named by its index. A zeroed set is empty. */
#ifndef GIMLET_COMMON_BASE_INTERN_H
#define GIMLET_COMMON_BASE_INTERN_H

#include "common/base/buffer.h"
#include "common/base/table.h"

struct interned {
    ARRAY(struct bytes) strings; /* each is followed by a zero byte, and never moves */
    struct table by_hash;
};

uint32_t intern_bytes(struct interned *set, const void *data, size_t size);
uint32_t intern_text(struct interned *set, const char *text);
/* Returns NONE for text that was never added. */
uint32_t intern_find(const struct interned *set, const char *text);
void intern_free(struct interned *set);

#endif
