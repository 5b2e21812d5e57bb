/*
 * Branch distances: comparisons that are armed to report how far apart their operands are. The
 * search then has a slope to follow where edges show none. A zeroed set is empty.
 */
#ifndef GIMLET_FUZZER_FEEDBACK_BRANCH_DISTANCES_H
#define GIMLET_FUZZER_FEEDBACK_BRANCH_DISTANCES_H

#include "common/base/table.h"
#include "fuzzer/feedback/sampler.h"

struct watched_comparison {
    uint32_t hook;
    bool retired;
};

struct branch_distances {
    ARRAY(struct watched_comparison) all; /* in the order of their slots */
    struct table by_hook;
    bool changed; /* the program must start again for that to take effect */
};

/* Whether the frequencies of a hook's slots show many distances in a typical run. */
bool distances_count_a_loop(const uint32_t *frequencies);

/* Does nothing if the hook is in the set, or the set is full. */
void branch_distances_add(struct branch_distances *set, uint32_t hook);
/* The first of a hook's slots, or NONE if it is absent or retired. */
uint32_t branch_distances_slot(const struct branch_distances *set, uint32_t hook);
/* Retires those that count a loop, and stops inputs being kept for distances between known ones. */
void branch_distances_review(struct branch_distances *set, struct pool *pool,
                             const uint32_t *frequencies);
/* Gives a claim to the inputs that came closest, on each side of the value compared with. */
void branch_distances_claim_closest(const struct branch_distances *set, uint32_t hook,
                                    const struct corpus *corpus, struct sampler *sampler,
                                    double amount);
/* Whether a slot is a small distance of an armed hook, its least or greatest, or one of few. */
bool branch_distances_is_notable(const struct branch_distances *set, const uint8_t *seen,
                                 uint32_t slot);
void branch_distances_free(struct branch_distances *set);

#endif
