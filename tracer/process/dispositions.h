/*
 * Keeps a program's own handling of SIGTRAP and SIGILL through the tracer's traps.
 *
 * A trap whose signal is blocked or ignored makes the kernel unblock it and restore its default
 * action, before the tracer hears of it. To undo that, the tracer must know how things stood, and
 * so has to see every system call. That is slow, and is done only for a program that needs it.
 */
#ifndef GIMLET_TRACER_PROCESS_DISPOSITIONS_H
#define GIMLET_TRACER_PROCESS_DISPOSITIONS_H

#include "tracer/process/tracee.h"

/* As the kernel has it, which is not as the C library does. */
struct signal_action {
    uint64_t handler, flags, restorer, mask;
};

/* Set `gate` to a system call instruction in the program, and zero the rest. */
struct dispositions {
    uint64_t gate;
    bool knows_start;
    struct signal_action at_start[NSIG], now[NSIG];
};

/* Each thread has a mask of blocked signals, which the caller keeps for these. */
void dispositions_begin_run(struct dispositions *dispositions, struct tracee *child);
/* At each stop that is not a trap. `signal` is the one that the thread is to be given, or 0. */
void dispositions_observe(struct dispositions *dispositions, struct tracee *tracee, int signal,
                          uint64_t *mask);
/* After a trap with that signal. */
void dispositions_restore(const struct dispositions *dispositions, struct tracee *tracee,
                          int signal, uint64_t mask);

#endif
