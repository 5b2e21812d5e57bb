#include "tracer/process/dispositions.h"

#include <string.h>
#include <sys/syscall.h>

static uint64_t bit_of(int signal)
{
    return UINT64_C(1) << (signal - 1);
}

static void set_mask(const struct tracee *tracee, uint64_t mask)
{
    ptrace(PTRACE_SETSIGMASK, tracee->pid, sizeof mask, &mask);
}

/* Room for an action, below the 128 bytes that a function may use under its stack pointer. */
static uint64_t scratch_of(const struct tracee *tracee)
{
    register_set values = {0};

    tracee_get(tracee, &values);
    return values.rsp - 128 - sizeof(struct signal_action);
}

void dispositions_begin_run(struct dispositions *dispositions, struct tracee *child)
{
    for (int signal = 1; signal < NSIG && !dispositions->knows_start; signal++) {
        uint64_t scratch = scratch_of(child);
        const uint64_t query[7] = {SYS_rt_sigaction, (uint64_t)signal, 0, scratch,
                                   sizeof(uint64_t)};

        if (tracee_call(child, dispositions->gate, query) == 0)
            tracee_read(child, scratch, &dispositions->at_start[signal],
                        sizeof(struct signal_action));
    }
    dispositions->knows_start = true;
    memcpy(dispositions->now, dispositions->at_start, sizeof dispositions->now);
}

void dispositions_observe(struct dispositions *dispositions, struct tracee *tracee, int signal,
                          uint64_t *mask)
{
    struct signal_action *action = &dispositions->now[signal];
    register_set values;

    ptrace(PTRACE_GETSIGMASK, tracee->pid, sizeof *mask, mask);
    /* There is no stop between here and the handler. */
    if (action->handler > (uintptr_t)SIG_IGN) {
        *mask |= action->mask | (action->flags & SA_NODEFER ? 0 : bit_of(signal));
        if (action->flags & SA_RESETHAND)
            action->handler = (uintptr_t)SIG_DFL;
    }
    if (!signal && tracee_get(tracee, &values) && values.orig_rax == SYS_rt_sigaction &&
        values.rax == 0 && values.rsi && values.rdi && values.rdi < NSIG)
        tracee_read(tracee, values.rsi, &dispositions->now[values.rdi], sizeof *action);
}

void dispositions_restore(const struct dispositions *dispositions, struct tracee *tracee,
                          int signal, uint64_t mask)
{
    const struct signal_action *action = &dispositions->now[signal];

    if (!(mask & bit_of(signal)) && action->handler != (uintptr_t)SIG_IGN)
        return;
    if (action->handler != (uintptr_t)SIG_DFL) {
        uint64_t scratch = scratch_of(tracee);
        const uint64_t call[7] = {SYS_rt_sigaction, (uint64_t)signal, scratch, 0, sizeof mask};

        /* A signal that came in the middle of the call would be lost. */
        set_mask(tracee, UINT64_MAX);
        if (tracee_write(tracee, scratch, action, sizeof *action))
            tracee_call(tracee, dispositions->gate, call);
    }
    set_mask(tracee, mask);
}
