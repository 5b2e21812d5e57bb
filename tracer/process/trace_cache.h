/* The slots that inputs set in exact runs, which are too slow to repeat at every turn. */
#ifndef GIMLET_TRACER_PROCESS_TRACE_CACHE_H
#define GIMLET_TRACER_PROCESS_TRACE_CACHE_H

#include "common/base/table.h"

/* A zeroed one is empty. Keys are hashes of inputs. */
struct trace_cache {
    struct table trace_by_key;
    ARRAY(struct range) traces;
    index_array slots;
};

/* Notes which of the slots are set. A cache that is full starts again. */
void trace_cache_add(struct trace_cache *cache, uint64_t key, const uint8_t *slots, uint32_t count);
bool trace_cache_has(const struct trace_cache *cache, uint64_t key);
/* Sets the slots of a trace that the cache has. */
void trace_cache_recall(const struct trace_cache *cache, uint64_t key, uint8_t *slots);
void trace_cache_free(struct trace_cache *cache);

#endif
