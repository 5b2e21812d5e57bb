/* What blocks a campaign that has stopped finding edges, for its status display. */
#ifndef GIMLET_FUZZER_FEEDBACK_STALL_H
#define GIMLET_FUZZER_FEEDBACK_STALL_H

#include "fuzzer/store/stats.h"
#include "graph/program.h"

/* Whether `idle` seconds without a new edge are long, for a run of `elapsed` seconds. */
bool stall_has_begun(double idle, double elapsed);

/* Names the best blockers. A counter has been hit if its byte in `flags` has the bit `covered`. */
void stall_explain(struct stall *stall, const struct program *program, const uint8_t *flags,
                   uint8_t covered);

#endif
