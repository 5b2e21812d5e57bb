/* A small, fast random number generator. Any seed will do. */
#ifndef GIMLET_COMMON_BASE_RNG_H
#define GIMLET_COMMON_BASE_RNG_H

#include <stdbool.h>
#include <stdint.h>

struct rng {
    uint64_t state;
};

/* A Weyl sequence, scrambled by folding a 128-bit product. */
static inline uint64_t rng_next(struct rng *rng)
{
    rng->state += 0xa0761d6478bd642fU;

    unsigned __int128 product = (unsigned __int128)rng->state * (rng->state ^ 0xe7037ed1a0b428dbU);

    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* In [0, limit), or 0 if the limit is. */
static inline uint32_t rng_below(struct rng *rng, uint32_t limit)
{
    return (uint32_t)((rng_next(rng) >> 32) * limit >> 32);
}

static inline bool rng_one_in(struct rng *rng, uint32_t odds)
{
    return rng_below(rng, odds) == 0;
}

/* In [0, 1). */
static inline double rng_unit(struct rng *rng)
{
    return (double)(rng_next(rng) >> 11) * 0x1p-53;
}

#endif
