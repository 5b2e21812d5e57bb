/* The fast decoder of Intel PT: libipt's packet decoder, under a walk of the flow graph. */
#ifndef GIMLET_TRACER_PT_WALK_H
#define GIMLET_TRACER_PT_WALK_H

#include "tracer/pt/flow_graph.h"

/* Adds to `slots`. TRACE_BROKEN means that the walk lost its place, which a full decoder may not.
 */
struct decoding walk_trace(struct flow_graph *graph, struct bytes trace, uint8_t *slots);

#endif
