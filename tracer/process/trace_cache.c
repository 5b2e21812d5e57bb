#include "tracer/process/trace_cache.h"

#include <stdlib.h>

enum {
    CACHED_SLOT_LIMIT = 1 << 25
};

void trace_cache_free(struct trace_cache *cache)
{
    table_free(&cache->trace_by_key);
    array_free(&cache->traces);
    array_free(&cache->slots);
}

void trace_cache_add(struct trace_cache *cache, uint64_t key, const uint8_t *slots, uint32_t count)
{
    if (cache->slots.count > CACHED_SLOT_LIMIT)
        trace_cache_free(cache);

    uint32_t first = cache->slots.count;

    for (uint32_t slot = 0; slot < count; slot++)
        if (slots[slot])
            array_push(&cache->slots, slot);
    table_put(&cache->trace_by_key, key, cache->traces.count);
    array_push(&cache->traces, {first, cache->slots.count - first});
}

bool trace_cache_has(const struct trace_cache *cache, uint64_t key)
{
    return table_get(&cache->trace_by_key, key) != NONE;
}

void trace_cache_recall(const struct trace_cache *cache, uint64_t key, uint8_t *slots)
{
    struct range trace = cache->traces.items[table_get(&cache->trace_by_key, key)];

    range_each(i, trace)
        slots[cache->slots.items[i]] = 1;
}
