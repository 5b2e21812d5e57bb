/* Drawing entries of the corpus in proportion to weights. A zeroed sampler is empty. */
#ifndef GIMLET_FUZZER_SAMPLER_H
#define GIMLET_FUZZER_SAMPLER_H

#include "common/base/rng.h"
#include "fuzzer/corpus.h"

struct sampler {
    ARRAY(double) weights; /* by entry; running totals once the sampler is closed */
};

void sampler_open(struct sampler *sampler, const struct corpus *corpus);

/* `entry` may be NONE. */
static inline void sampler_add(struct sampler *sampler, uint32_t entry, double amount)
{
    if (entry < sampler->weights.count)
        sampler->weights.items[entry] += amount;
}

/* The weight that a feature of this slot gives its top-rated entry. The buckets share it. */
static inline double slot_rarity(const struct corpus *corpus, const uint32_t *frequencies,
                                 enum seen_map seen_map, uint32_t slot)
{
    return 1 / ((1.0 + frequencies[slot]) *
                __builtin_popcount(corpus->pool->seen[seen_map][slot] | 1U));
}

/* Weighs each entry by how well effort on it has paid. */
void sampler_close(struct sampler *sampler, const struct corpus *corpus);
/* NONE if no entry has any weight. */
uint32_t sampler_draw(const struct sampler *sampler, struct rng *rng);
void sampler_free(struct sampler *sampler);

#endif
