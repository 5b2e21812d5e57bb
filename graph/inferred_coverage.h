/*
 * All that one run did, worked out from the counters that it hit.
 *
 * Only the ways of branches and some entries have counters. The other blocks follow from those, as
 * far as the run got: it may have crashed, exited or jumped out in the middle of any call.
 */
#ifndef GIMLET_GRAPH_INFERRED_COVERAGE_H
#define GIMLET_GRAPH_INFERRED_COVERAGE_H

#include "graph/program.h"

struct step {
    uint32_t block;
    uint32_t lines; /* how many of its lines ran, from the first */
};

/* A line of a function on the stack, and whether the run was in a call that the line makes. */
struct crash_frame {
    uint32_t function, line;
    bool in_call;
};

struct crash {
    ARRAY(struct crash_frame) frames;
    const uint8_t *counts; /* of the run, by counter */
};

/* A zeroed one is empty, and one can be filled again and again. */
struct inferred_coverage {
    ARRAY(struct step) steps; /* each block that ran, once */
    /* Scratch space. */
    ARRAY(struct block_state) blocks;
    ARRAY(uint8_t) functions;
};

/* `counted` are the blocks whose counters were hit. `crash` may be NULL. */
void inferred_follow(struct inferred_coverage *inferred, const struct program *program,
                     struct indexes counted, const struct crash *crash);
void inferred_free(struct inferred_coverage *inferred);

#endif
