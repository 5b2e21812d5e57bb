/* A fork for each input, made as late as is safe: one child runs the prologue, stays, and forks. */
#ifndef GIMLET_RUNTIME_LATE_FORK_H
#define GIMLET_RUNTIME_LATE_FORK_H

#include "runtime/child.h"

/* As child_run_fresh(), which it calls where the program cannot be held. */
enum outcome late_fork_run(void);

#endif
