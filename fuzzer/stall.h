/* What blocks a campaign that has stopped finding edges, for its status display. */
#ifndef GIMLET_FUZZER_STALL_H
#define GIMLET_FUZZER_STALL_H

#include "graph/program.h"

enum {
    STALL_BLOCKERS = 3
};

/* A zeroed one is of a campaign that has not stalled. */
struct stall {
    uint32_t edges; /* how many were covered when the blockers were found */
    uint32_t count;
    char blockers[STALL_BLOCKERS][200]; /* printable, each on one line */
};

/* Whether `idle` seconds without a new edge are long, for a run of `elapsed` seconds. */
bool stall_has_begun(double idle, double elapsed);

/* Names the best blockers. A counter has been hit if its byte in `flags` has the bit `covered`. */
void stall_explain(struct stall *stall, const struct program *program, const uint8_t *flags,
                   uint8_t covered);

#endif
