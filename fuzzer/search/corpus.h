/*
 * The inputs that are being fuzzed, and the features that they have shown.
 *
 * Each feature has an owner: the cheapest input known to have it. An entry's claim to effort is the
 * features that it owns, so no entry needs a list of all that it covers.
 */
#ifndef GIMLET_FUZZER_SEARCH_CORPUS_H
#define GIMLET_FUZZER_SEARCH_CORPUS_H

#include "common/buffer.h"
#include "common/protocol.h"

struct entry {
    uint64_t heft;      /* size times work: the less, the better to mutate */
    struct range focus; /* where it differs from its parent */
    uint32_t feature_count;
    uint32_t turns;
    uint32_t finds;
    float spent; /* in turns of ordinary length */
    uint8_t plane;
    bool is_shallow; /* under traps, it gets less far than its parent, so its first turn is brief */
    bool is_minor;   /* it was kept only for what followed an error; see fuzzer/error_paths.h */
};

struct corpus {
    struct pool *pool; /* holds the entries' bytes */
    uint32_t bytes_used;
    ARRAY(struct entry) entries;
    uint32_t *owners[PLANES];  /* by feature: the entry plus one */
    index_array owned[PLANES]; /* the features that have an owner */
};

/* A run's features, and the plane that they are judged in. They always count in PLANE_ALL too. */
struct trace {
    index_array features;
    enum plane plane;
    uint64_t duration;
};

void corpus_init(struct corpus *corpus, struct pool *pool);
void corpus_free(struct corpus *corpus);

static inline bool corpus_has_seen(const struct corpus *corpus, enum plane plane, uint32_t feature)
{
    return corpus->pool->seen[plane][FEATURE_SLOT(feature)] & FEATURE_BIT(feature);
}

/* NONE for a feature that no entry has. */
static inline uint32_t corpus_owner(const struct corpus *corpus, enum plane plane, uint32_t feature)
{
    return corpus->owners[plane][feature] - 1;
}

static inline struct bytes corpus_input(const struct corpus *corpus, uint32_t entry)
{
    struct range place = corpus->pool->inputs[entry];

    return (struct bytes){corpus->pool->bytes + place.first, place.count};
}

void corpus_mark_seen(struct corpus *corpus, const struct trace *trace);
/* What the plane has seen becomes news again. */
void corpus_forget_plane(struct corpus *corpus, enum plane plane);
bool corpus_has_room(const struct corpus *corpus, size_t size);
/* There must be room. Returns the new entry. */
uint32_t corpus_add(struct corpus *corpus, struct bytes input, const struct trace *trace);
/* Gives an entry a shorter input that has all the features that it owns. */
void corpus_shorten(struct corpus *corpus, uint32_t entry, struct bytes input,
                    const struct trace *trace);
/* For an entry that may pass a gate which was not there when it was added. */
void corpus_claim_gated(struct corpus *corpus, uint32_t entry, const struct trace *trace);
/* Lists the features of `trace` that the entry owns. */
void corpus_list_owned(const struct corpus *corpus, uint32_t entry, const struct trace *trace,
                       struct list *owned);

#endif
