#include "runtime/x86_fill.h"

#include "runtime/fill.h"

HOOK_CODE static uint64_t base_of(const struct arm *arm)
{
    const struct setup *setup = &channel.requests->setup;
    uint32_t index = (uint32_t)(arm - setup->arms), module = 0;

    while (index - setup->modules[module].arms.first >= setup->modules[module].arms.count)
        module++;
    return channel.results->bases[module];
}

/* No unwinder can pass through a stub, so this makes it look as if the site had made the call. */
HOOK_CODE static void end_run_at(uint64_t site, const uint64_t registers[16], const void *stack)
{
    __asm__ volatile("mov 24(%0),%%rbx\n"
                     "mov 40(%0),%%rbp\n"
                     ".irp n,12,13,14,15\n"
                     "mov 8*\\n(%0),%%r\\n\n"
                     ".endr\n"
                     "mov %1,%%rsp\n"
                     "push %2\n"
                     "jmp *%3"
                     :
                     : "a"(registers), "S"(stack), "d"(site + 1), "c"(fill_end_run)
                     : "memory");
}

HOOK_CODE void x86_fill_fire(const struct arm *arm, uint64_t registers[16],
                             const uint8_t operands[2], const void *stack)
{
    if (!channel.requests->checks.fill.is_on)
        return;
    if (arm->action == ARM_TRACE) {
        if (fill_trace(arm->id))
            end_run_at(base_of(arm) + arm->address, registers, stack);
        return;
    }

    uint64_t word = fill_local((const char *)(base_of(arm) + arm->constant));

    if (arm->kind == LOCAL_IN_REGISTER)
        registers[operands[0]] = word;
    else
        fill_memory(registers[operands[0]], registers[operands[1]], word);
}
