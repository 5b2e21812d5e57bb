/*
 * Gauges: comparisons that are armed to report how far apart their operands are. The search then
 * has a slope to follow where edges show none. A zeroed set is empty.
 */
#ifndef GIMLET_FUZZER_SEARCH_GAUGES_H
#define GIMLET_FUZZER_SEARCH_GAUGES_H

#include "common/table.h"
#include "fuzzer/search/lottery.h"

struct gauge {
    uint32_t hook;
    bool retired;
};

struct gauges {
    ARRAY(struct gauge) all; /* in the order of their slots */
    struct table by_hook;
    bool changed; /* the program must start again for that to take effect */
};

/* Does nothing if the hook has a gauge, or there is no room. */
void gauges_add(struct gauges *gauges, uint32_t hook);
/* The first of a hook's slots, or NONE if it has no working gauge. */
uint32_t gauges_slot(const struct gauges *gauges, uint32_t hook);
/* Retires those that count a loop, and stops inputs being kept for distances between known ones. */
void gauges_review(struct gauges *gauges, struct pool *pool, const uint32_t *tallies);
/* Gives a claim to the inputs that came closest, on each side of the value compared with. */
void gauges_claim_closest(const struct gauges *gauges, uint32_t hook, const struct corpus *corpus,
                          struct lottery *lottery, double amount);
/* Whether a slot of a working gauge stands for a small distance, or the least or greatest seen. */
bool gauges_is_notable(const struct gauges *gauges, const uint8_t *seen, uint32_t slot);
void gauges_free(struct gauges *gauges);

#endif
