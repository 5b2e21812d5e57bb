/* Sees one run through: its threads and processes, its traps, its signals and its limits. */
#ifndef GIMLET_FUZZER_BINARY_TRACER_SUPERVISOR_H
#define GIMLET_FUZZER_BINARY_TRACER_SUPERVISOR_H

#include "fuzzer/binary/tracer/dispositions.h"
#include "fuzzer/binary/tracer/traps.h"
#include "fuzzer/binary/tracer/unwinder.h"

struct supervision {
    struct image *image;
    struct results *results; /* takes the evidence, the wait status and news of libraries */
    struct unwinder *unwinder;
    struct traps *traps;               /* NULL if the run's code has none */
    uint64_t loader_signal;            /* where the run's code has int3 in the loader, or 0 */
    struct dispositions *dispositions; /* NULL unless traps must leave them as they were */
    uint64_t time_limit, memory_limit;
};

/*
 * Lets a stopped child go, and returns when it and all that it started are gone. A timer must
 * interrupt waits now and then. Returns OUTCOME_EXIT, _CRASH, _TIMEOUT or _MEMORY. A crash leaves
 * evidence only if the code has no traps.
 */
enum outcome supervise(const struct supervision *supervision, struct tracee child);

#endif
