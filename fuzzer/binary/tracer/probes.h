/* Doing a hook's work from outside the program: reading its operands, and logging them. */
#ifndef GIMLET_FUZZER_BINARY_TRACER_PROBES_H
#define GIMLET_FUZZER_BINARY_TRACER_PROBES_H

#include "common/protocol.h"
#include "fuzzer/binary/code/listing.h"
#include "fuzzer/binary/tracer/tracee.h"

/* A thread that is stopped at a hook, in a module that was loaded at `base`. */
struct probe {
    struct tracee *tracee;
    register_set *values;
    uint64_t base;
};

/* Returns a digest of what it logged. */
uint64_t probe_log(const struct probe *probe, const struct listed_hook *hook,
                   const struct arm *arm);
/* Makes the hook's call for the thread, so that its trap can stay. False if the call would fault.
 */
bool probe_make_call(const struct probe *probe, const struct listed_hook *hook);

#endif
