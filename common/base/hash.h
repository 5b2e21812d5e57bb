/* Content hashes. xxHash is inlined, so that the plugin loads no library for it. */
#ifndef GIMLET_COMMON_BASE_HASH_H
#define GIMLET_COMMON_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

enum {
    HASH_NAME_SIZE = 33
};

uint64_t hash_bytes(const void *data, size_t size);
uint64_t hash_text(const char *text);
/* A 128-bit hash in hexadecimal: the name of a file with this content. */
void hash_name(const void *data, size_t size, char name[HASH_NAME_SIZE]);

/* Folds `value` into `hash`; the order of values matters. */
static inline uint64_t hash_combine(uint64_t hash, uint64_t value)
{
    hash = ((hash << 23 | hash >> 41) ^ value) * 0x9e3779b97f4a7c15U + 0x632be59bd9b4e019U;
    return hash ^ hash >> 29;
}

#endif
