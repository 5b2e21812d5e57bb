/* Records where a run was when it crashed, exited or was stopped. */
#ifndef GIMLET_RUNTIME_EVIDENCE_H
#define GIMLET_RUNTIME_EVIDENCE_H

#include <signal.h>

/* The server sends it to a run that it is about to stop. */
#define SAMPLE_SIGNAL SIGXCPU

/* Catches the fatal signals that the program and its sanitizers leave alone. */
void evidence_install_handlers(void);
/* Adds the caller's stack to the evidence. */
void evidence_record(void);
void evidence_clear(void);

#endif
