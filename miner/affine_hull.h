/*
 * The affine hull of a block's observations, as the few of them that span it. A linear relation
 * holds for every observation just if it holds for these, so one hull serves all pairs and triples.
 */
#ifndef GIMLET_MINER_AFFINE_HULL_H
#define GIMLET_MINER_AFFINE_HULL_H

#include "common/formats/formula.h"

struct affine_hull {
    uint32_t width; /* values in a point */
    uint32_t point_count;
    uint64_t *points; /* at most width + 1 */
    /* The later points less the first, in echelon form modulo a prime. Row i starts in column i. */
    uint64_t *rows;
};

void hull_init(struct affine_hull *hull, uint32_t width);
void hull_free(struct affine_hull *hull);
void hull_add(struct affine_hull *hull, const uint8_t *types, const uint64_t *words);

/*
 * Completes a formula whose two or three operands are set, if a linear relation with small
 * coefficients ties all of them together. It may reorder them.
 */
bool hull_find_relation(const struct affine_hull *hull, struct formula *formula);

#endif
