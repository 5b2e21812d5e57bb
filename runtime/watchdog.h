/* Waits for a child of the server, and stops it if a run takes too long or too much memory. */
#ifndef GIMLET_RUNTIME_WATCHDOG_H
#define GIMLET_RUNTIME_WATCHDOG_H

#include "common/protocol.h"

void watchdog_start(void);
/* Gives a new child the signal handling that the program had. */
void watchdog_leave_child(void);
uint64_t watchdog_resident_bytes(pid_t child);
/* Reaps the child. Returns OUTCOME_EXIT, OUTCOME_CRASH, OUTCOME_TIMEOUT or OUTCOME_MEMORY. */
enum outcome watchdog_wait(pid_t child);

#endif
