/* The path that a thread really takes, found by single-stepping it. */
#ifndef GIMLET_TESTS_TRACING_STEPPER_H
#define GIMLET_TESTS_TRACING_STEPPER_H

#include "tracer/code/x86_decode.h"
#include "tracer/process/tracee.h"

struct step {
    uint64_t address;
    uint64_t next;       /* where it led, unless it entered the kernel */
    uint8_t size, flow;  /* FLOW_SYSTEM for a system call and for int3 */
    bool is_interrupted; /* it did not run: a fault or a signal came first */
};

/*
 * Runs one instruction of a stopped thread, after giving it `signal` if that is not 0. Returns true
 * if it can be stepped again, and otherwise the wait status of whatever ended that. `step->size` is
 * 0 if no instruction was involved.
 */
bool stepper_step(struct tracee *tracee, int signal, struct step *step, int *status);

#endif
