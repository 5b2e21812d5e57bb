/* One thread under ptrace. Unless a function says otherwise, the thread must be stopped. */
#ifndef GIMLET_TRACER_PROCESS_TRACEE_H
#define GIMLET_TRACER_PROCESS_TRACEE_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

/* How a stop at a system call shows in WSTOPSIG(). */
#define SYSTEM_CALL_STOP (SIGTRAP | 0x80)

typedef struct user_regs_struct register_set;

/* Set `pid`, and zero the rest. */
struct tracee {
    pid_t pid;
    int memory; /* a descriptor, opened when it is first needed; 0 until then */
};

/* A thread may die at any time, so all of these can fail. */
bool tracee_read(struct tracee *tracee, uint64_t address, void *to, size_t size);
/* Writes to code too, without changing its protection. */
bool tracee_write(struct tracee *tracee, uint64_t address, const void *from, size_t size);
bool tracee_get(const struct tracee *tracee, register_set *values);
bool tracee_set(const struct tracee *tracee, const register_set *values);
void tracee_resume(const struct tracee *tracee, int signal);
/* Waits for a running thread. Returns whether it stopped, and did not end. */
bool tracee_wait(const struct tracee *tracee, int *status);
/* The id of the thread or process that it has just started. */
pid_t tracee_offspring(const struct tracee *tracee);
/* Closes the view of its memory, which does not survive an exec. */
void tracee_forget(struct tracee *tracee);

/*
 * Has the thread make a system call with the instruction at `gate`, and puts its registers back.
 * `call` holds the number and six arguments. Returns the result, or a negated errno.
 */
long tracee_call(const struct tracee *tracee, uint64_t gate, const uint64_t call[7]);

/* `number` is as instructions encode it; X86_NO_REGISTER reads as 0. */
uint64_t register_value(const register_set *values, uint8_t number);

/* One of PTRACE_EVENT_*, or 0. */
static inline int stop_event(int status)
{
    return status >> 16;
}

#endif
