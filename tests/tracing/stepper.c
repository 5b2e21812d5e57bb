#include "tests/tracing/stepper.h"

#include <stddef.h>

static uint64_t position(const struct tracee *tracee)
{
    return (uint64_t)ptrace(PTRACE_PEEKUSER, tracee->pid, offsetof(register_set, rip), NULL);
}

static struct step describe(struct tracee *tracee)
{
    const size_t page = 4096;
    uint64_t address = position(tracee);
    uint8_t code[X86_LONGEST] = {0};
    struct x86_instruction instruction = {.size = 1};

    if (!tracee_read(tracee, address, code, sizeof code))
        tracee_read(tracee, address, code, page - address % page);
    x86_decode((struct bytes){code, sizeof code}, address, &instruction);
    return (struct step){address, 0, instruction.size,
                         code[0] == X86_INT3 ? FLOW_SYSTEM : instruction.flow, false};
}

bool stepper_step(struct tracee *tracee, int signal, struct step *step, int *status)
{
    siginfo_t info = {0};

    *step = describe(tracee);
    ptrace(PTRACE_SINGLESTEP, tracee->pid, NULL, (long)signal);
    if (!tracee_wait(tracee, status)) {
        step->is_interrupted = WIFSIGNALED(*status);
        return false;
    }
    step->next = position(tracee);
    if (WSTOPSIG(*status) != SIGTRAP) {
        step->is_interrupted = true;
        return false;
    }
    if (stop_event(*status))
        return false;
    if (signal || step->flow == FLOW_SYSTEM)
        ptrace(PTRACE_GETSIGINFO, tracee->pid, NULL, &info);
    /* The thread stops at a handler before it runs anything, and after each repeat of `rep`. */
    if (info.si_code == SIGTRAP || (step->next == step->address && !x86_ends_block(step->flow)))
        step->size = 0;
    return info.si_code != SI_KERNEL;
}
