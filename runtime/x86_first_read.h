/* Finds the point in a run up to which every run is the same. */
#ifndef GIMLET_RUNTIME_X86_FIRST_READ_H
#define GIMLET_RUNTIME_X86_FIRST_READ_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Follows a child that has asked to be traced and has stopped itself, up to its first system call
 * that touches the input or leaves a mark outside the process. The child is let go with that call
 * put off until the signal's handler returns. Returns false if it never got there; it is not
 * reaped.
 */
bool x86_signal_at_first_read(pid_t child, int signal_number);

#endif
