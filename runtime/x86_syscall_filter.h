/*
 * Stops a reused process at its exit, and at any system call whose effect on the process could not
 * be undone. It is a list of what is known to be safe, so a call that is new to it is stopped.
 */
#ifndef GIMLET_RUNTIME_X86_SYSCALL_FILTER_H
#define GIMLET_RUNTIME_X86_SYSCALL_FILTER_H

#include <signal.h>
#include <stdbool.h>

/* From now on such a call raises SIGSYS instead, and that signal's handler cannot be changed. */
bool x86_filter_syscalls(void);

/* For the handler. Returns NULL and the wait status at an exit, or else what the program does. */
const char *x86_stopped_syscall(const siginfo_t *info, const void *context, int *wait_status);

#endif
