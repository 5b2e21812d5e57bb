/* Which blocks ran, given which counters did; and which counters tell whether a block runs. */
#ifndef GIMLET_GRAPH_REACH_H
#define GIMLET_GRAPH_REACH_H

#include "graph/program.h"

/* Sets `reached`, a flag per block, for the block and all that have no counter and follow from it.
 */
void reach_mark(const struct program *program, uint32_t block, bool *reached);

/*
 * Appends counters of which at least one is hit exactly when one of the blocks runs, and whose sum
 * is about the number of times that they do.
 */
void reach_counters(const struct program *program, struct indexes blocks, index_array *counters);

#endif
