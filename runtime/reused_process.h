/*
 * A child that runs the program from the end of its prologue, or else from just before main(), to
 * its very last system call, again and again. In between it is put back as it was, so that each run
 * starts as a new fork would.
 */
#ifndef GIMLET_RUNTIME_REUSED_PROCESS_H
#define GIMLET_RUNTIME_REUSED_PROCESS_H

#include "runtime/child.h"

/*
 * Runs the current input, in a new such child if there is none. Returns as child_run_fresh(), or
 * OUTCOME_DONE if the run could not be finished. `problem` gets what the program did that made the
 * child unfit for further use, or NULL.
 */
enum outcome reused_process_run(const char **problem);
void reused_process_stop(void);

#endif
