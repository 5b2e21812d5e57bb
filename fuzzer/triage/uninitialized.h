/*
 * Whether a run uses memory that nothing has written. It does if its trace of branches and output
 * depends on what fresh memory is filled with, and on nothing else. The first event that differs is
 * the use, and a bisection of the blocks that were filled finds the origin.
 */
#ifndef GIMLET_FUZZER_TRIAGE_UNINITIALIZED_H
#define GIMLET_FUZZER_TRIAGE_UNINITIALIZED_H

#include "fuzzer/triage/replay.h"

/* Zero, a negative number, and a positive one that is also a letter. */
#define FILL_BYTES 0x00, 0xff, 0x41

/* For replay(). Returns 1 if there is such a use, which then replaces the replayer's faults, or -1
 * on an error.
 */
int uninitialized_find(struct replayer *replayer, struct test_case test, struct error *error);

#endif
