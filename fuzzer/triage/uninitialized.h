/*
 * Whether a run uses memory that nothing has written. It does if its trace of branches and output
 * depends on what fresh memory is filled with, and on nothing else. The first event that differs is
 * the use, and a bisection of the blocks that were filled finds the origin. The blocks before and
 * after that one are then filled apart, so that one use does not hide the next.
 */
#ifndef GIMLET_FUZZER_TRIAGE_UNINITIALIZED_H
#define GIMLET_FUZZER_TRIAGE_UNINITIALIZED_H

#include "fuzzer/triage/replay.h"

/* For replay(). Returns 1 if there are such uses, which then replace the replayer's faults, or -1
 * on an error.
 */
int uninitialized_find(struct replayer *replayer, struct test_case test, struct error *error);

#endif
