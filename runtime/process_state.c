#include "runtime/process_state.h"

#include <fcntl.h>
#include <sys/time.h>
#include <unistd.h>

#include "runtime/x86_bare.h"

static int hide(struct process_state *state, int fd)
{
    int copy = fcntl(fd, F_DUPFD_CLOEXEC, FIRST_HIDDEN_FD);

    state->last_hidden_fd = MAX(state->last_hidden_fd, copy);
    return copy;
}

int process_state_open(struct process_state *state, const char *path, int flags)
{
    int fd = open(path, flags), copy = hide(state, fd);

    close(fd);
    return copy;
}

static bool save_descriptors(struct process_state *state)
{
    for (int fd = 0; fd < FIRST_HIDDEN_FD; fd++) {
        int flags = fcntl(fd, F_GETFD), copy = flags < 0 ? 0 : hide(state, fd);

        if (copy < 0)
            return false;
        if (flags >= 0)
            state->descriptors[state->descriptor_count++] =
                (struct saved_descriptor){fd, copy, flags & FD_CLOEXEC ? O_CLOEXEC : 0};
    }
    return true;
}

bool process_state_save(struct process_state *state)
{
    state->umask = bare_syscall(SYS_umask, 0);
    bare_syscall(SYS_umask, state->umask);
    bare_syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &state->blocked_signals, sizeof(uint64_t));
    bare_syscall(SYS_sigaltstack, NULL, &state->signal_stack);
    for (int number = 1; number < FIRST_UNSAVED_SIGNAL; number++) {
        bare_syscall(SYS_rt_sigaction, number, NULL, &state->actions[number], sizeof(uint64_t));
        if (state->actions[number].handler != (uintptr_t)SIG_DFL)
            state->handled_signals |= 1U << (number - 1);
    }
    state->folder = process_state_open(state, ".", O_PATH);
    return state->folder >= 0 && save_descriptors(state);
}

static void close_visible(const struct process_state *state)
{
    int past_hidden = state->last_hidden_fd + 1;

    if (bare_syscall(SYS_close_range, 0, FIRST_HIDDEN_FD - 1) == 0 &&
        bare_syscall(SYS_close_range, past_hidden, ~0U) == 0)
        return;
    /* Before Linux 5.9. */
    for (int fd = 0; fd < FIRST_HIDDEN_FD; fd++)
        bare_syscall(SYS_close, fd);
    while (bare_syscall(SYS_close, past_hidden++) == 0)
        continue;
}

static bool restore_descriptors(const struct process_state *state)
{
    close_visible(state);
    for (uint32_t i = 0; i < state->descriptor_count; i++) {
        const struct saved_descriptor *saved = &state->descriptors[i];

        if (bare_syscall(SYS_dup3, saved->copy, saved->fd, saved->flags) < 0)
            return false;
    }
    return bare_syscall(SYS_fchdir, state->folder) == 0;
}

const char *process_state_restore(const struct process_state *state, uint32_t handled_signals)
{
    static const struct itimerval never;
    uint64_t pending = 0;

    bare_syscall(SYS_setitimer, ITIMER_REAL, &never);
    bare_syscall(SYS_rt_sigpending, &pending, sizeof pending);
    if (pending)
        return "it leaves signals pending";
    for (int number = 1; number < FIRST_UNSAVED_SIGNAL; number++)
        if ((handled_signals | state->handled_signals) >> (number - 1) & 1)
            bare_syscall(SYS_rt_sigaction, number, &state->actions[number], NULL, sizeof(uint64_t));
    bare_syscall(SYS_sigaltstack, &state->signal_stack);
    bare_syscall(SYS_umask, state->umask);
    return restore_descriptors(state) ? NULL : "it closes descriptors that it did not open";
}

void process_state_unblock_signals(const struct process_state *state)
{
    bare_syscall(SYS_rt_sigprocmask, SIG_SETMASK, &state->blocked_signals, NULL, sizeof(uint64_t));
}
