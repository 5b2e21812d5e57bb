/* Tells a target's runtime where each module's counters go, and which sites to arm. */
#ifndef GIMLET_FUZZER_EXEC_SETUP_H
#define GIMLET_FUZZER_EXEC_SETUP_H

#include "fuzzer/exec/target.h"
#include "graph/sites.h"

struct placed_arm {
    uint32_t module;
    struct arm arm;
};

struct arming {
    /* Returns whether to arm a site, after setting the arm's action and id. NULL arms none. */
    bool (*choose)(const void *context, const struct site *site, struct arm *arm);
    const void *context;
    const struct placed_arm *others; /* at sites that the map does not have */
    uint32_t other_count;
};

/* Logs every hook. */
extern const struct arming arm_for_logging;
/* Keeps every counter from wrapping. */
extern const struct arming arm_for_exact_counts;

int setup_fill(struct setup *setup, const struct target *target, struct arming arming,
               struct error *error);

#endif
