/*
 * Which inputs are worth keeping for a bug that is known. A change can bring a new way to an old
 * fault, and only an input that takes that way can show that the base does not fail on it.
 *
 * A route is a stack of the program's own frames, with their lines and with recursion folded. What
 * led to a leak, a hang or a failed check is not in its stack, so new coverage counts too, above
 * all in the changed code. Each reason has a quota of its own, so that none can crowd out another.
 */
#ifndef GIMLET_FUZZER_TRIAGE_ROUTES_H
#define GIMLET_FUZZER_TRIAGE_ROUTES_H

#include "fuzzer/triage/fault.h"

/* What a run covered. A zeroed one is empty. */
struct footprint {
    index_array edges, changed; /* slots: all of them, and those of the changed code */
    uint64_t lot;               /* a hash of the input and the program, to draw samples by */
};

/* Of the executor's last run. `changed` are the change's counters. */
void footprint_read(struct footprint *footprint, const struct executor *executor,
                    struct indexes changed, uint64_t lot);
void footprint_free(struct footprint *footprint);

/* A zeroed one is empty. */
struct routes {
    struct table seen, used;
};

/* Equal for faults of one bug that have the same route. */
uint64_t route_of(const struct fault *fault);
bool routes_want(const struct routes *routes, const struct fault *fault,
                 const struct footprint *footprint);
/* Returns routes_want(), and then takes note of the run if so. */
bool routes_add(struct routes *routes, const struct fault *fault,
                const struct footprint *footprint);
void routes_free(struct routes *routes);

#endif
