/*
 * Faults that do not end a run: UBSan's reports, a crash in a process that the run forked, and a
 * fatal signal whose handler does not come back. Those of the start-up count in every run.
 */
#ifndef GIMLET_RUNTIME_REPORTS_H
#define GIMLET_RUNTIME_REPORTS_H

#include <stdint.h>

/* Ends the start-up. Called in the server. */
void reports_start(void);
void reports_begin_run(void);

/* Adds one with the caller's stack. Returns its index, or NONE if it adds nothing. */
uint32_t reports_add(const char *kind);
/* Takes back one that proved harmless. */
void reports_withdraw(uint32_t index);

#endif
