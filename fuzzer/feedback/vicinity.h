/* The code around a change, where the change's bug is most likely to show. */
#ifndef GIMLET_FUZZER_FEEDBACK_VICINITY_H
#define GIMLET_FUZZER_FEEDBACK_VICINITY_H

#include "graph/program.h"

enum nearness {
    NEARNESS_FAR,
    NEARNESS_FILE,
    NEARNESS_USER,     /* reads a field or global that the change writes, or calls its function */
    NEARNESS_FUNCTION, /* in a changed function, or one that a changed block calls */
    NEARNESS_ADJACENT, /* a few branches before or after a changed block */
    NEARNESS_TARGET,
};

/* Returns an enum nearness per block, which the caller frees. */
uint8_t *vicinity_of(const struct program *program, struct indexes targets);

#endif
