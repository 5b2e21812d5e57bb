/*
 * All that the miner remembers of one block's observations. Its size depends only on the number of
 * values, and what follows from it does not depend on the order of the observations.
 */
#ifndef GIMLET_MINER_SUMMARY_H
#define GIMLET_MINER_SUMMARY_H

#include "miner/affine_hull.h"

enum {
    SET_LIMIT = 3
};

struct value_summary {
    uint64_t least, most;
    uint64_t factor; /* the greatest common divisor */
    uint64_t members[SET_LIMIT];
    uint8_t distinct; /* counts up to SET_LIMIT + 1 */
    bool was_zero;
};

/* Of a value x with another, y. */
struct pair_summary {
    uint8_t signs;
    bool not_divisible, not_square; /* x by y; x of y */
};

struct summary {
    uint32_t count;
    uint8_t types[BLOCK_VALUE_LIMIT];
    struct value_summary *values;
    struct pair_summary *pairs; /* x * count + y */
    struct affine_hull hull;
};

void summary_init(struct summary *summary, const uint8_t *types, uint32_t count);
void summary_free(struct summary *summary);
void summary_add(struct summary *summary, const uint64_t *words);

#endif
