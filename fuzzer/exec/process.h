/* One start of a target: its processes, its scratch folder and what it writes to standard error. */
#ifndef GIMLET_FUZZER_EXEC_PROCESS_H
#define GIMLET_FUZZER_EXEC_PROCESS_H

#include "fuzzer/exec/subreaper.h"
#include "fuzzer/exec/target.h"

/* A zeroed one is stopped. */
struct process {
    struct subreaper subreaper;
    int output_fd;
    struct buffer output; /* the latest part; it survives process_stop() */
};

/* Completes the setup with the path of the input file. */
int process_start(struct process *process, const struct target *target, struct setup *setup,
                  const int channel_fds[PASSED_FDS], struct error *error);
/* Takes in what the target has written. Returns whether there was any. */
bool process_drain(struct process *process);
void process_stop(struct process *process);

static inline bool process_is_running(const struct process *process)
{
    return process->subreaper.pid != 0;
}

#endif
