/*
 * Stops a reused process at its exit, and at any system call whose effect on the process could not
 * be undone. It is a list of what is known to be safe, so a call that is new to it is stopped.
 */
#ifndef GIMLET_RUNTIME_X86_SYSCALL_FILTER_H
#define GIMLET_RUNTIME_X86_SYSCALL_FILTER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* From now on such a call raises SIGSYS instead, and that signal's handler cannot be changed. */
bool x86_filter_syscalls(bool stops_munmap);

/* mprotect() and perhaps munmap() are stopped too, for the handler to look at their ranges. Made in
   this way, they get through. */
long x86_syscall_unfiltered(long number, uintptr_t start, size_t size, int protection);

struct stopped_syscall {
    long number; /* -1 if the signal is not the filter's */
    uintptr_t arguments[3];
    long long *result; /* what the call returns, if the handler does */
};

struct stopped_syscall x86_stopped_syscall(const siginfo_t *info, void *context);

#endif
