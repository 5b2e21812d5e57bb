/* The processes that a server forks. */
#ifndef GIMLET_RUNTIME_CHILD_H
#define GIMLET_RUNTIME_CHILD_H

#include "common/formats/protocol.h"

/* What a function that runs an input returns in the process which is to go on into main(). */
#define IN_CHILD OUTCOME_KINDS

/* As fork(). The child dies with its parent, and has the program's own signal handling. */
pid_t child_spawn(void);

/* The C library's own. A stand-in may put off the signal, or let the program replace the handler.
 */
int __sigaction(int number, const struct sigaction *action, struct sigaction *old);

/* Zeroed memory that a fork does not copy. Returns NULL if there is no room. */
void *shared_with_children(size_t size);

/* Clears away what the last run wrote, and puts the current input in place. */
void child_prepare_files(void);
/* Runs the current input in a new process. Returns as watchdog_wait(), or IN_CHILD. */
enum outcome child_run_fresh(void);

/* A child that stays for many inputs, and takes turns with the server. It lies in shared memory. */
struct resident {
    pid_t pid; /* 0 while there is none */
    uint32_t has_turn;
    enum outcome outcome;
};

/* As child_spawn(), and returns true in the child, which has the turn. */
bool resident_spawn(struct resident *resident);
/* Waits until it has had its turn, and returns its answer, or how it ended if it did. */
enum outcome resident_await(struct resident *resident, bool keeps_limits);
void resident_give_turn(struct resident *resident);
void resident_stop(struct resident *resident);

/* In the child: ends its turn, and waits for the next. It calls no library. */
void resident_answer(struct resident *resident, enum outcome outcome);

#endif
