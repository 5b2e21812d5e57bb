/*
 * The part of main() that is the same in every run: all before it first touches the input, or does
 * anything else that each run must do for itself. A process that has run it can start runs there.
 */
#ifndef GIMLET_RUNTIME_PROLOGUE_H
#define GIMLET_RUNTIME_PROLOGUE_H

#include "runtime/child.h"

/* Whether the current test case may start after it. One with arguments has its own. */
bool prologue_may_be_skipped(void);

/*
 * As resident_spawn(), but the child is to go on into main(), which calls `hold` at the end of the
 * prologue and goes on if that returns. If it cannot be stopped there, `resident->pid` ends up 0.
 */
bool prologue_spawn(struct resident *resident, void (*hold)(void));
/* Starts a run there: brings back what the prologue counted, and the offsets of its files. */
void prologue_resume(void);
/* After a run. A lock on one of those files would last for as long as the process that waits. */
void prologue_end_run(void);

#endif
