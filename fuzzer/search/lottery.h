/* Drawing entries of the corpus in proportion to weights. A zeroed lottery is empty. */
#ifndef GIMLET_FUZZER_SEARCH_LOTTERY_H
#define GIMLET_FUZZER_SEARCH_LOTTERY_H

#include "common/rng.h"
#include "fuzzer/search/corpus.h"

struct lottery {
    ARRAY(double) tickets; /* claims, then running totals once the lottery is closed */
};

void lottery_open(struct lottery *lottery, const struct corpus *corpus);

/* `entry` may be NONE. */
static inline void lottery_claim(struct lottery *lottery, uint32_t entry, double amount)
{
    if (entry < lottery->tickets.count)
        lottery->tickets.items[entry] += amount;
}

/* The claim that a feature of this slot gives its owner. A slot's buckets share one claim. */
static inline double slot_rarity(const struct corpus *corpus, const uint32_t *tallies,
                                 enum plane plane, uint32_t slot)
{
    return 1 / ((1.0 + tallies[slot]) * __builtin_popcount(corpus->pool->seen[plane][slot] | 1U));
}

/* Weighs each entry's claim by how well effort on it has paid. */
void lottery_close(struct lottery *lottery, const struct corpus *corpus);
/* NONE if no entry has a claim. */
uint32_t lottery_draw(const struct lottery *lottery, struct rng *rng);
void lottery_free(struct lottery *lottery);

#endif
