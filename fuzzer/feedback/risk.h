/* Which blocks of a large change deserve the aim. This is a guess, and only steers the search. */
#ifndef GIMLET_FUZZER_FEEDBACK_RISK_H
#define GIMLET_FUZZER_FEEDBACK_RISK_H

#include "graph/program.h"

/* Appends up to `count` of the blocks: those that do most with sizes, indexes and lifetimes. */
void risk_choose(const struct map *map, struct indexes blocks, uint32_t count, index_array *chosen);

#endif
