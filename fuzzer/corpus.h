/*
 * The inputs that are being fuzzed, and the features that they have shown.
 *
 * Each feature has a top-rated entry: the cheapest known to have it. An entry earns turns by the
 * features for which it is top-rated, so none needs a list of all that it covers.
 */
#ifndef GIMLET_FUZZER_CORPUS_H
#define GIMLET_FUZZER_CORPUS_H

#include "fuzzer/exec/executor.h"

struct entry {
    uint64_t cost;         /* size times work: the less, the better to mutate */
    struct extras *extras; /* or NULL */
    struct range focus;    /* where it differs from its parent */
    uint32_t feature_count;
    uint32_t turns;
    uint32_t turns_since_opening;
    uint32_t finds;
    float spent;  /* in turns of ordinary length */
    float favour; /* a factor of its weight, which any feedback may change */
    uint8_t seen_map;
    bool is_at_brink; /* it has just become the first to reach the end of some object */
    bool is_lead;     /* a test that the change has removed would have singled it out */
    bool is_shallow; /* under traps, it gets less far than its parent, so its first turn is brief */
};

struct corpus {
    struct shared_memory memory;
    struct pool *pool; /* in that memory: the entries' bytes and the seen-maps */
    uint32_t bytes_used;
    ARRAY(struct entry) entries;
    uint32_t *top_rated[SEEN_MAPS]; /* by feature: the entry plus one */
    index_array rated[SEEN_MAPS];   /* the features that have one */
};

/* A run's features, and the seen-map that they are judged in. They always count in SEEN_ALL too. */
struct trace {
    index_array features;
    enum seen_map seen_map;
    uint64_t duration; /* 0 where the clock must decide nothing */
};

/* It needs freeing either way. */
int corpus_init(struct corpus *corpus, struct error *error);
void corpus_free(struct corpus *corpus);

static inline bool corpus_has_seen(const struct corpus *corpus, enum seen_map seen_map,
                                   uint32_t feature)
{
    return corpus->pool->seen[seen_map][FEATURE_SLOT(feature)] & FEATURE_BIT(feature);
}

/* NONE for a feature that no entry has. */
static inline uint32_t corpus_top_rated(const struct corpus *corpus, enum seen_map seen_map,
                                        uint32_t feature)
{
    return corpus->top_rated[seen_map][feature] - 1;
}

static inline struct bytes corpus_input(const struct corpus *corpus, uint32_t entry)
{
    struct range place = corpus->pool->inputs[entry];

    return (struct bytes){corpus->pool->bytes + place.first, place.count};
}

static inline struct test_case corpus_case(const struct corpus *corpus, uint32_t entry)
{
    return (struct test_case){corpus_input(corpus, entry), corpus->entries.items[entry].extras};
}

void corpus_mark_seen(struct corpus *corpus, const struct trace *trace);
/* What the seen-map has seen becomes news again. */
void corpus_forget(struct corpus *corpus, enum seen_map seen_map);
bool corpus_has_room(const struct corpus *corpus, size_t size);
/* There must be room. Returns the new entry. */
uint32_t corpus_add(struct corpus *corpus, struct test_case test, const struct trace *trace);
/* Gives an entry a shorter input that has all the features for which it is top-rated. */
void corpus_shorten(struct corpus *corpus, uint32_t entry, struct bytes input,
                    const struct trace *trace);
/* For an entry that may pass the target filter now, though it did not when it was added. */
void corpus_claim_targeted(struct corpus *corpus, uint32_t entry, const struct trace *trace);
/* For hooks that were armed after the entry was added. Returns whether they showed anything new. */
bool corpus_claim_values(struct corpus *corpus, uint32_t entry, const struct trace *trace);
/* Lists the features of `trace` for which the entry is top-rated. */
void corpus_list_rated(const struct corpus *corpus, uint32_t entry, const struct trace *trace,
                       index_array *rated);

#endif
