/* What the registers say about a segmentation fault. */
#ifndef GIMLET_RUNTIME_X86_FAULT_H
#define GIMLET_RUNTIME_X86_FAULT_H

#include <signal.h>
#include <stdbool.h>
#include <ucontext.h>

/* Mapped memory near the stack pointer faults only at the end of the stack. */
static inline bool x86_overflowed_stack(const siginfo_t *info, const ucontext_t *context)
{
    greg_t above = (greg_t)info->si_addr - context->uc_mcontext.gregs[REG_RSP];

    return above > -4096 && above < 65536;
}

/* After a call through a bad pointer there is no code to unwind, so step back into the caller. */
static inline void x86_undo_wild_call(const siginfo_t *info, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;

    if ((greg_t)info->si_addr != registers[REG_RIP])
        return;
    registers[REG_RIP] = *(const greg_t *)registers[REG_RSP] - 1;
    registers[REG_RSP] += (greg_t)sizeof(greg_t);
}

#endif
