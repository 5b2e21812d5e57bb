/* Records the stack of a stopped thread, with libdw. */
#ifndef GIMLET_TRACER_PROCESS_UNWINDER_H
#define GIMLET_TRACER_PROCESS_UNWINDER_H

#include "common/formats/protocol.h"
#include "tracer/process/tracee.h"

/* It keeps the unwinding tables that it has read, so all threads must be copies of one template. */
struct unwinder;

struct unwinder *unwinder_create(void);
void unwinder_free(struct unwinder *unwinder);

/* Adds a stack to the evidence. */
void unwinder_sample(struct unwinder *unwinder, struct tracee *tracee, struct evidence *evidence);
/* Replaces the evidence, for a thread that is about to be given a signal that may kill it. */
void unwinder_record_fault(struct unwinder *unwinder, struct tracee *tracee,
                           struct evidence *evidence);

#endif
