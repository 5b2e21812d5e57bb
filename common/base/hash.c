#include "common/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t hash_bytes(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

void hash_name(const void *data, size_t size, char name[HASH_NAME_SIZE])
{
    XXH128_hash_t hash = XXH3_128bits(data, size);

    snprintf(name, HASH_NAME_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}
