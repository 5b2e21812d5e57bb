#include "common/base/intern.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

/* Leaves in `key` the place where the string is, or would go. */
static uint32_t find(const struct interned *set, const void *data, size_t size, uint64_t *key)
{
    for (*key = hash_bytes(data, size);; ++*key) {
        uint32_t index = table_get(&set->by_hash, *key);

        if (index == NONE)
            return NONE;

        struct bytes found = set->strings.items[index];

        if (found.size == size && memcmp(found.data, data, size) == 0)
            return index;
    }
}

uint32_t intern_bytes(struct interned *set, const void *data, size_t size)
{
    uint64_t key;
    uint32_t index = find(set, data, size, &key);

    if (index != NONE)
        return index;
    table_put(&set->by_hash, key, set->strings.count);
    array_push(&set->strings, {memory_copy(data, size), size});
    return set->strings.count - 1;
}

uint32_t intern_text(struct interned *set, const char *text)
{
    return intern_bytes(set, text, strlen(text));
}

uint32_t intern_find(const struct interned *set, const char *text)
{
    uint64_t key;

    return find(set, text, strlen(text), &key);
}

void intern_free(struct interned *set)
{
    array_each(string, &set->strings)
        free((void *)string->data);
    array_free(&set->strings);
    table_free(&set->by_hash);
}
