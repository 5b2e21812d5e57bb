/* Records where a run was when it crashed, exited or was stopped. */
#ifndef GIMLET_RUNTIME_EVIDENCE_H
#define GIMLET_RUNTIME_EVIDENCE_H

#include <signal.h>

#include "common/formats/protocol.h"

/* The server sends it to a run that it is about to stop. */
#define SAMPLE_SIGNAL SIGXCPU

/* Called in the server, before its first run. */
void evidence_install_handlers(void);
/* False while the program is starting. */
bool evidence_has_server(void);
/* False in a process that a run has forked. */
bool evidence_is_of_run(void);

/* Takes the caller's stack. In a signal handler, that is the stack which the signal interrupted. */
void evidence_unwind(struct raw_stack *stack);
/* Adds the caller's stack to the evidence. */
void evidence_record(void);
/* For a fault that ends this process, of which only the first counts. It replaces the evidence with
   the caller's stack, or is a report if the run has forked this process. */
void evidence_record_fault(const char *kind);
void evidence_clear(void);

#endif
