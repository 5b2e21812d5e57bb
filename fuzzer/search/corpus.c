#include "fuzzer/search/corpus.h"

#include <stdlib.h>
#include <string.h>

void corpus_init(struct corpus *corpus, struct pool *pool)
{
    *corpus = (struct corpus){.pool = pool};
    /* Only the pages of slots in use are ever touched. */
    for (size_t plane = 0; plane < PLANES; plane++)
        corpus->owners[plane] = memory_zeroed(FEATURE(SLOT_LIMIT, 0), sizeof(uint32_t));
}

void corpus_free(struct corpus *corpus)
{
    for (size_t plane = 0; plane < PLANES; plane++) {
        free(corpus->owners[plane]);
        array_free(&corpus->owned[plane]);
    }
    array_free(&corpus->entries);
}

void corpus_mark_seen(struct corpus *corpus, const struct trace *trace)
{
    array_each(feature, &trace->features) {
        corpus->pool->seen[PLANE_ALL][FEATURE_SLOT(*feature)] |= FEATURE_BIT(*feature);
        corpus->pool->seen[trace->plane][FEATURE_SLOT(*feature)] |= FEATURE_BIT(*feature);
    }
}

void corpus_forget_plane(struct corpus *corpus, enum plane plane)
{
    array_each(feature, &corpus->owned[plane]) {
        corpus->owners[plane][*feature] = 0;
        corpus->pool->seen[plane][FEATURE_SLOT(*feature)] = 0;
    }
    memset(corpus->pool->seen[plane] + VALUE_SLOT_FIRST, 0, VALUE_SLOT_LIMIT);
    corpus->owned[plane].count = 0;
}

bool corpus_has_room(const struct corpus *corpus, size_t size)
{
    return corpus->entries.count < CORPUS_LIMIT && size <= POOL_BYTES - corpus->bytes_used;
}

/* Counts stand in for time, which one run cannot measure well and which would differ between runs.
 */
static uint64_t heft_of(size_t size, const struct trace *trace)
{
    static const uint16_t typical_count[] = {1, 2, 3, 5, 11, 22, 64, 256};
    uint64_t work = 256;

    array_each(feature, &trace->features)
        work += typical_count[*feature & 7];
    return (size + 16) * work;
}

static void claim_in(struct corpus *corpus, enum plane plane, uint32_t entry,
                     const struct trace *trace)
{
    const struct entry *entries = corpus->entries.items;

    array_each(feature, &trace->features) {
        uint32_t owner = corpus_owner(corpus, plane, *feature);

        if (owner == NONE)
            array_push(&corpus->owned[plane], *feature);
        if (owner == NONE || entries[entry].heft < entries[owner].heft)
            corpus->owners[plane][*feature] = entry + 1;
    }
}

static void claim(struct corpus *corpus, uint32_t entry, struct bytes input,
                  const struct trace *trace)
{
    struct range *place = &corpus->pool->inputs[entry];

    place->count = (uint32_t)input.size;
    memmove(corpus->pool->bytes + place->first, input.data, input.size);
    corpus->entries.items[entry].heft = heft_of(input.size, trace);
    corpus->entries.items[entry].feature_count = trace->features.count;
    corpus->entries.items[entry].plane = (uint8_t)trace->plane;
    corpus_mark_seen(corpus, trace);
    claim_in(corpus, PLANE_ALL, entry, trace);
    if (trace->plane != PLANE_ALL)
        claim_in(corpus, trace->plane, entry, trace);
}

uint32_t corpus_add(struct corpus *corpus, struct bytes input, const struct trace *trace)
{
    uint32_t entry = corpus->entries.count;

    array_push(&corpus->entries, {0});
    corpus->pool->inputs[entry].first = corpus->bytes_used;
    corpus->bytes_used += (uint32_t)input.size;
    claim(corpus, entry, input, trace);
    corpus->pool->input_count = corpus->entries.count;
    return entry;
}

void corpus_shorten(struct corpus *corpus, uint32_t entry, struct bytes input,
                    const struct trace *trace)
{
    claim(corpus, entry, input, trace);
}

void corpus_claim_gated(struct corpus *corpus, uint32_t entry, const struct trace *trace)
{
    if (trace->plane != PLANE_GATED)
        return;
    array_each(feature, &trace->features)
        corpus->pool->seen[PLANE_GATED][FEATURE_SLOT(*feature)] |=
            FEATURE_BIT(*feature) & corpus->pool->seen[PLANE_ALL][FEATURE_SLOT(*feature)];
    claim_in(corpus, PLANE_GATED, entry, trace);
}

void corpus_list_owned(const struct corpus *corpus, uint32_t entry, const struct trace *trace,
                       struct list *owned)
{
    owned->count = 0;
    array_each(feature, &trace->features) {
        if (corpus_owner(corpus, PLANE_ALL, *feature) != entry &&
            corpus_owner(corpus, trace->plane, *feature) != entry)
            continue;
        /* A list that lacked any would let the entry lose it. */
        if (owned->count == LIST_LIMIT) {
            owned->count = 0;
            return;
        }
        owned->items[owned->count++] = *feature;
    }
}
