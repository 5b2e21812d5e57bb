/* Recursion in the call graph. */
#ifndef GIMLET_GRAPH_RECURSION_H
#define GIMLET_GRAPH_RECURSION_H

#include "graph/program.h"

/*
 * For a function that can call itself by direct calls, returns the one that stands for all that
 * take part: the first by name. Otherwise returns NONE.
 */
uint32_t recursion_leader(const struct program *program, uint32_t function);

#endif
