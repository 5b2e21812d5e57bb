/* Sees one run through: its threads and processes, its traps, its signals and its limits. */
#ifndef GIMLET_TRACER_SUPERVISOR_H
#define GIMLET_TRACER_SUPERVISOR_H

#include "tracer/process/dispositions.h"
#include "tracer/process/traps.h"
#include "tracer/process/unwinder.h"
#include "tracer/pt/capture.h"

struct supervision {
    struct image *image;
    struct results *results; /* takes the evidence, the wait status and news of libraries */
    struct unwinder *unwinder;
    struct traps *traps;               /* NULL if the run's code has none */
    struct capture *capture;           /* to drain meanwhile, or NULL */
    uint64_t loader_signal;            /* where the run's code has int3 in the loader, or 0 */
    struct dispositions *dispositions; /* NULL unless traps must leave them as they were */
};

struct run_summary {
    enum outcome outcome; /* OUTCOME_EXIT, _CRASH, _TIMEOUT or _MEMORY */
    bool had_offspring;   /* it started a thread or a process */
};

/*
 * Lets a stopped child go, and returns when it and all that it started are gone. The limits are
 * the open request's, and the watchdog must have been started. A crash leaves evidence only if the
 * code has no traps.
 */
struct run_summary supervise(const struct supervision *supervision, struct tracee child);

#endif
