/* Doing a hook's work from outside the program: reading its operands, and logging them. */
#ifndef GIMLET_TRACER_PROCESS_STOPPED_HOOK_H
#define GIMLET_TRACER_PROCESS_STOPPED_HOOK_H

#include "common/formats/protocol.h"
#include "tracer/code/listing.h"
#include "tracer/process/tracee.h"

/* A thread that is stopped at a hook, in a module that was loaded at `base`. */
struct stopped_hook {
    struct tracee *tracee;
    register_set *values;
    uint64_t base;
};

/* Returns a digest of what it logged. */
uint64_t stopped_hook_log(const struct stopped_hook *stopped_hook, const struct listed_hook *hook,
                          const struct arm *arm);
/* Makes the hook's call for the thread, so that its trap can stay. False if the call would fault.
 */
bool stopped_hook_make_call(const struct stopped_hook *stopped_hook,
                            const struct listed_hook *hook);

#endif
