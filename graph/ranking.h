/*
 * Ranks blockers by the unreached blocks behind them.
 *
 * A block counts for less if the way to it passes error handling or a call through a pointer, or if
 * a better blocker leads to it as well. So the top of the list opens different code.
 */
#ifndef GIMLET_GRAPH_RANKING_H
#define GIMLET_GRAPH_RANKING_H

#include "graph/blockers.h"

/*
 * Merges the blockers of each line into the best of them, which is measured for them all. Moves the
 * best `wanted` to the front, in order.
 */
void blockers_rank(const struct terrain *terrain, blocker_array *blockers, uint32_t wanted);

/* Sets `behind`, `errors` and `score` as if it were the only one. */
void blocker_measure(const struct terrain *terrain, struct blocker *blocker);

/* A function that nothing which has run leads to. Static ones count toward their callers. */
struct uncalled {
    uint32_t function;
    uint32_t blocks; /* its own */
    uint32_t behind; /* with those that it leads to and that no blocker does */
};

typedef ARRAY(struct uncalled) uncalled_array;

/* Appends them, largest first. */
void uncalled_find(const struct terrain *terrain, uncalled_array *functions);

#endif
