/* Waits for a child of the server, and stops it if a run takes too long or too much memory. */
#ifndef GIMLET_RUNTIME_WATCHDOG_H
#define GIMLET_RUNTIME_WATCHDOG_H

#include "common/formats/protocol.h"

/* The run that was going on at the last tick, and when it was first seen. */
struct watch {
    uint32_t sequence, runs;
    uint64_t since;
    uint64_t last_tick, resident, queued; /* as they were then */
    int64_t charged;                      /* how much of its time counts toward the limit */
    uint32_t first_sequence;              /* of the request for which the child was made */
};

void watchdog_start(void);
/* Gives a new child the signal handling that the program had. */
void watchdog_leave_child(void);
/* At each tick, from a zeroed watch. Returns OUTCOME_DONE while the run keeps to its limits. */
enum outcome watchdog_inspect(pid_t child, struct watch *watch);
/* Notes where a child that broke a limit is, and kills it. */
void watchdog_stop(pid_t child);
/* Reaps the child. Returns OUTCOME_EXIT, OUTCOME_CRASH, OUTCOME_TIMEOUT or OUTCOME_MEMORY. */
enum outcome watchdog_wait(pid_t child);

#endif
