/*
 * Chooses, for each input of a program with a main() of its own, between a reused process and a
 * fork. What the first shows is trusted only as far as forks bear it out: each crash is run again
 * in one, and a sample of other inputs must take the same edges in both.
 */
#ifndef GIMLET_RUNTIME_REUSE_H
#define GIMLET_RUNTIME_REUSE_H

#include "runtime/child.h"

/* Runs the current input. Returns as child_run_fresh(). */
enum outcome reuse_or_fork(void);

#endif
