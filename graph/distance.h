/* How far each block is from some targets, over the control-flow and call graphs. */
#ifndef GIMLET_GRAPH_DISTANCE_H
#define GIMLET_GRAPH_DISTANCE_H

#include "graph/program.h"

enum {
    UNREACHABLE = UINT16_MAX
};

/*
 * Returns a distance per block, which the caller frees. The unit is a branch that has to go the
 * right way. A call through a pointer counts for more, the more functions it might reach.
 */
uint16_t *distances_to(const struct program *program, struct indexes targets);

#endif
