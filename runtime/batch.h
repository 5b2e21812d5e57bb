/*
 * Carrying out requests: choosing each input, and judging its run. The caller runs the input
 * between the two calls, so that one engine serves a harness, an AFL loop and a forkserver.
 */
#ifndef GIMLET_RUNTIME_BATCH_H
#define GIMLET_RUNTIME_BATCH_H

#include "common/formats/protocol.h"

/* `in_process`: runs share a process, so a request for a fresh runner ends this one. */
void batch_init(bool in_process);
bool batch_has_custom_mutator(void);

/* Waits for a request if none is open. Leaves the input in the results, and returns its size. */
uint32_t batch_begin_run(void);
/* Forgets what the current run has shown, so that its input can run again. */
void batch_repeat_run(void);
/* Does nothing if no run has begun. */
void batch_end_run(bool rejected);
/* Closes the open request, if there is one. */
void batch_answer(enum outcome outcome);

#endif
