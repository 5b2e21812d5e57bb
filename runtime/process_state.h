/*
 * What the kernel keeps for a process, and a run may change: descriptors, the working folder, the
 * umask, signal handling and timers. runtime/x86_syscall_filter.h stops a run that changes more.
 */
#ifndef GIMLET_RUNTIME_PROCESS_STATE_H
#define GIMLET_RUNTIME_PROCESS_STATE_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    /* The descriptors from here on are out of the program's way. */
    FIRST_HIDDEN_FD = 256,
    /* The handlers of those from here on, the real-time signals, are not put back. */
    FIRST_UNSAVED_SIGNAL = 32,
};

/* A zeroed one is empty. */
struct process_state {
    int last_hidden_fd;
    int folder;
    uint32_t descriptor_count;
    struct saved_descriptor {
        int fd, copy, flags;
    } descriptors[FIRST_HIDDEN_FD];
    long umask;
    uint64_t blocked_signals;
    stack_t signal_stack;
    uint32_t handled_signals; /* as in struct vitals */
    struct saved_action {
        uintptr_t handler, rest[3];
    } actions[FIRST_UNSAVED_SIGNAL];
};

/* Opens a file on a descriptor that outlives runs. Returns -1 if it cannot. */
int process_state_open(struct process_state *state, const char *path, int flags);
bool process_state_save(struct process_state *state);

/* Both call no library. The first needs all signals blocked, and returns NULL or what prevented it.
 */
const char *process_state_restore(const struct process_state *state, uint32_t handled_signals);
void process_state_unblock_signals(const struct process_state *state);

#endif
