#include "fuzzer/corpus.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/tuning.h"

int corpus_init(struct corpus *corpus, struct error *error)
{
    *corpus = (struct corpus){0};
    if (pool_create(&corpus->memory, error) < 0)
        return -1;
    corpus->pool = corpus->memory.data;
    /* Only the pages of slots in use are ever touched. */
    for (size_t seen_map = 0; seen_map < SEEN_MAPS; seen_map++)
        corpus->top_rated[seen_map] = memory_zeroed(FEATURE(SLOT_LIMIT, 0), sizeof(uint32_t));
    return 0;
}

void corpus_free(struct corpus *corpus)
{
    for (size_t seen_map = 0; seen_map < SEEN_MAPS; seen_map++) {
        free(corpus->top_rated[seen_map]);
        array_free(&corpus->rated[seen_map]);
    }
    array_each(entry, &corpus->entries)
        free(entry->extras);
    array_free(&corpus->entries);
    shared_memory_free(&corpus->memory);
}

void corpus_mark_seen(struct corpus *corpus, const struct trace *trace)
{
    array_each(feature, &trace->features) {
        corpus->pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)] |= FEATURE_BIT(*feature);
        corpus->pool->seen[trace->seen_map][FEATURE_SLOT(*feature)] |= FEATURE_BIT(*feature);
    }
}

void corpus_forget(struct corpus *corpus, enum seen_map seen_map)
{
    array_each(feature, &corpus->rated[seen_map]) {
        corpus->top_rated[seen_map][*feature] = 0;
        corpus->pool->seen[seen_map][FEATURE_SLOT(*feature)] = 0;
    }
    memset(corpus->pool->seen[seen_map] + VALUE_SLOT_FIRST, 0, VALUE_SLOT_LIMIT);
    corpus->rated[seen_map].count = 0;
}

bool corpus_has_room(const struct corpus *corpus, size_t size)
{
    return corpus->entries.count < CORPUS_LIMIT && size <= POOL_BYTES - corpus->bytes_used;
}

/* Counts stand in for time, which one run measures badly. Only a long time counts too, since it may
   pass where there are no counters, as in a large allocation. */
static uint64_t cost_of(size_t size, const struct trace *trace)
{
    static const uint16_t typical_count[] = {1, 2, 3, 5, 11, 22, 64, 256};
    uint64_t work = 256;

    array_each(feature, &trace->features)
        work += typical_count[*feature & 7];
    return (size + 16) * work * (1 + trace->duration / (SLOW_MILLISECONDS * MILLISECOND / 2));
}

static void claim_in(struct corpus *corpus, enum seen_map seen_map, uint32_t entry,
                     const struct trace *trace)
{
    const struct entry *entries = corpus->entries.items;

    array_each(feature, &trace->features) {
        uint32_t holder = corpus_top_rated(corpus, seen_map, *feature);

        if (holder == NONE)
            array_push(&corpus->rated[seen_map], *feature);
        if (holder == NONE || entries[entry].cost < entries[holder].cost)
            corpus->top_rated[seen_map][*feature] = entry + 1;
    }
}

static void claim(struct corpus *corpus, uint32_t entry, struct bytes input,
                  const struct trace *trace)
{
    struct range *place = &corpus->pool->inputs[entry];

    place->count = (uint32_t)input.size;
    memmove(corpus->pool->bytes + place->first, input.data, input.size);
    corpus->entries.items[entry].cost = cost_of(input.size, trace);
    corpus->entries.items[entry].feature_count = trace->features.count;
    corpus->entries.items[entry].seen_map = (uint8_t)trace->seen_map;
    corpus_mark_seen(corpus, trace);
    claim_in(corpus, SEEN_ALL, entry, trace);
    if (trace->seen_map != SEEN_ALL)
        claim_in(corpus, trace->seen_map, entry, trace);
}

uint32_t corpus_add(struct corpus *corpus, struct test_case test, const struct trace *trace)
{
    uint32_t entry = corpus->entries.count;

    array_push(&corpus->entries, {.favour = 1,
                                  .extras = extras_are_empty(test.extras)
                                                ? NULL
                                                : memory_copy(test.extras, sizeof *test.extras)});
    corpus->pool->inputs[entry].first = corpus->bytes_used;
    corpus->bytes_used += (uint32_t)test.input.size;
    claim(corpus, entry, test.input, trace);
    corpus->pool->input_count = corpus->entries.count;
    return entry;
}

void corpus_shorten(struct corpus *corpus, uint32_t entry, struct bytes input,
                    const struct trace *trace)
{
    claim(corpus, entry, input, trace);
}

void corpus_claim_targeted(struct corpus *corpus, uint32_t entry, const struct trace *trace)
{
    if (trace->seen_map != SEEN_TARGETED)
        return;
    array_each(feature, &trace->features)
        corpus->pool->seen[SEEN_TARGETED][FEATURE_SLOT(*feature)] |=
            FEATURE_BIT(*feature) & corpus->pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)];
    claim_in(corpus, SEEN_TARGETED, entry, trace);
}

bool corpus_claim_values(struct corpus *corpus, uint32_t entry, const struct trace *trace)
{
    struct trace news = {.seen_map = trace->seen_map};

    array_each(feature, &trace->features)
        if (FEATURE_SLOT(*feature) >= VALUE_SLOT_FIRST &&
            !corpus_has_seen(corpus, trace->seen_map, *feature))
            array_push(&news.features, *feature);
    corpus_mark_seen(corpus, &news);
    claim_in(corpus, SEEN_ALL, entry, &news);
    claim_in(corpus, trace->seen_map, entry, &news);

    bool has_news = news.features.count;

    array_free(&news.features);
    return has_news;
}

void corpus_list_rated(const struct corpus *corpus, uint32_t entry, const struct trace *trace,
                       index_array *rated)
{
    rated->count = 0;
    array_each(feature, &trace->features)
        if (corpus_top_rated(corpus, SEEN_ALL, *feature) == entry ||
            corpus_top_rated(corpus, trace->seen_map, *feature) == entry)
            array_push(rated, *feature);
}
