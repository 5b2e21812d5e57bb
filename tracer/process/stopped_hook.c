#include "tracer/process/stopped_hook.h"

#include <string.h>
#include <sys/uio.h>

#include "common/base/hash.h"
#include "runtime/hooks.h"

static bool read_operand(const struct stopped_hook *stopped_hook, const struct x86_operand *operand,
                         uint64_t *value)
{
    uint64_t sum = operand->value + (operand->is_relative ? stopped_hook->base : 0) +
                   register_value(stopped_hook->values, operand->base) +
                   register_value(stopped_hook->values, operand->index) * operand->scale;

    *value = operand->kind == OPERAND_MEMORY ? 0 : operand->is_high_byte ? sum >> 8 : sum;
    return operand->kind != OPERAND_MEMORY ||
           tracee_read(stopped_hook->tracee, sum, value, MIN(operand->width, sizeof *value));
}

/* A short string may end just before memory that cannot be read. */
static void read_start(const struct stopped_hook *stopped_hook, uint64_t address,
                       uint8_t bytes[EDIT_SIZE])
{
    if (!tracee_read(stopped_hook->tracee, address, bytes, EDIT_SIZE))
        tracee_read(stopped_hook->tracee, address, bytes, MIN(EDIT_SIZE, PAGE - address % PAGE));
}

static uint64_t log_arguments(const struct stopped_hook *stopped_hook, const struct arm *arm)
{
    uint8_t copies[2][EDIT_SIZE + 1] = {{0}};
    uint64_t third = stopped_hook->values->rdx;
    struct arm guess = *arm;

    read_start(stopped_hook, stopped_hook->values->rdi, copies[0]);
    read_start(stopped_hook, stopped_hook->values->rsi, copies[1]);
    /* An unknown routine that is given the length of its second string compares only that much. */
    if (arm->kind == HOOK_MAYBE_STRINGS && third && third == strlen((const char *)copies[1]))
        guess.kind = HOOK_PREFIXES;
    hook_fire(&guess, (uintptr_t)copies[0], (uintptr_t)copies[1], third);
    return hash_bytes(copies, sizeof copies);
}

uint64_t stopped_hook_log(const struct stopped_hook *stopped_hook, const struct listed_hook *hook,
                          const struct arm *arm)
{
    uint64_t first, second = 0;

    if (hook->kind > HOOK_INDIRECT_CALL)
        return log_arguments(stopped_hook, arm);
    if (!read_operand(stopped_hook, &hook->operands[0], &first) ||
        (hook->kind == HOOK_COMPARE && !read_operand(stopped_hook, &hook->operands[1], &second)))
        return 0;
    hook_fire(arm, first, second, 0);
    return hash_combine(hash_combine(0, first), second);
}

bool stopped_hook_make_call(const struct stopped_hook *stopped_hook, const struct listed_hook *hook)
{
    uint64_t back = stopped_hook->base + hook->address + hook->call_size, callee;
    /* Unlike /proc/PID/mem, this respects the guard page of a stack. */
    struct iovec local = {&back, sizeof back};
    struct iovec top = {(void *)(stopped_hook->values->rsp - sizeof back), sizeof back};

    if (!read_operand(stopped_hook, &hook->operands[0], &callee) ||
        process_vm_writev(stopped_hook->tracee->pid, &local, 1, &top, 1, 0) != sizeof back)
        return false;
    stopped_hook->values->rsp -= sizeof back;
    stopped_hook->values->rip = callee;
    return true;
}
