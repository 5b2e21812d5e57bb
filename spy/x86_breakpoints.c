/*
 * A breakpoint is an int3 on a function's first byte. Its handler records the call, puts the byte
 * back, steps over that one instruction and sets the int3 again. Memory is read and written through
 * /proc/self/mem, which needs neither ptrace nor writable code, and fails quietly on a bad pointer.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "spy/spy.h"

enum {
    INT3 = 0xcc,
    TRAP_FLAG = 1 << 8,
    SLOTS = 1 << 17,
    /* A breakpoint costs microseconds, so a hot one is given up. */
    HITS_RECORDED = 8000,
    HITS_SHOWN = 2,
};

static struct breakpoint {
    uintptr_t address;
    const char *name;
    const struct spy_watch *watch;
    uint32_t number, hits_left;
    uint8_t original;
} slots[SLOTS];
static uint32_t used[SLOTS / 2], used_count;
static __thread __attribute__((tls_model("initial-exec"))) const struct breakpoint *stepping_over;

static struct breakpoint *slot_of(uintptr_t address)
{
    size_t at = address % SLOTS;

    while (slots[at].address && slots[at].address != address)
        at = (at + 1) % SLOTS;
    return &slots[at];
}

void breakpoint_add(uintptr_t address, const char *name, const struct spy_watch *watch,
                    uint32_t number)
{
    struct breakpoint *slot = slot_of(address);

    if (slot->address || used_count == SLOTS / 2)
        return;
    *slot = (struct breakpoint){address, name, watch, number,
                                .hits_left = watch ? HITS_RECORDED : HITS_SHOWN};
    used[used_count++] = (uint32_t)(slot - slots);
}

static long open_memory(void)
{
    return syscall(SYS_openat, AT_FDCWD, "/proc/self/mem", O_RDWR | O_CLOEXEC);
}

static size_t peek(long memory, uint64_t address, void *out, size_t size)
{
    long got = syscall(SYS_pread64, memory, out, size, address);

    return got > 0 ? (size_t)got : 0;
}

static void poke(long memory, uintptr_t address, uint8_t byte)
{
    syscall(SYS_pwrite64, memory, &byte, 1L, address);
}

static size_t peek_string(long memory, uint64_t address, uint8_t *out)
{
    const size_t step = 1024;
    size_t size = 0;

    while (size < SPY_WHOLE_LIMIT) {
        size_t got = peek(memory, address + size, out + size, step), end = size + got;

        while (size < end && out[size])
            size++;
        if (size < end || got < step)
            break;
    }
    return size;
}

static size_t peek_buffer(long memory, const struct spy_watch *watch, const uint64_t *arguments,
                          uint8_t *out)
{
    uint64_t span[2] = {arguments[watch->pointer], (uint32_t)arguments[watch->bound]};

    if (watch->extent == EXTENT_END)
        span[1] = arguments[watch->bound] - span[0];
    if (watch->extent == EXTENT_SPAN && peek(memory, span[0], span, sizeof span) < sizeof span)
        return 0;
    if (watch->extent == EXTENT_STRING || (watch->extent == EXTENT_LENGTH && (int32_t)span[1] < 0))
        return peek_string(memory, span[0], out);
    return peek(memory, span[0], out, size_to_record(span[1]));
}

static void show_call(long memory, const char *name, const uint64_t *arguments,
                      struct spy_call *call)
{
    *call = (struct spy_call){0};
    for (size_t i = 0; name[i] && i < sizeof call->function - 1; i++)
        call->function[i] = name[i];
    for (size_t i = 0; i < SPY_ARGUMENTS; i++) {
        uint64_t pointer = 0;

        call->arguments[i] = arguments[i];
        peek(memory, arguments[i], &call->direct[i], SPY_VIEW_SIZE);
        peek(memory, arguments[i], &pointer, sizeof pointer);
        peek(memory, pointer, &call->indirect[i], SPY_VIEW_SIZE);
    }
    log_record(SPY_CALL, 0, NULL, call, sizeof *call);
}

static void record(long memory, const struct breakpoint *breakpoint, const greg_t *registers)
{
    static const int order[SPY_ARGUMENTS] = {REG_RDI, REG_RSI, REG_RDX, REG_RCX, REG_R8, REG_R9};
    static struct spy_call call; /* guarded like the scratch memory */
    uint8_t *bytes = scratch_take();
    uint64_t arguments[SPY_ARGUMENTS];

    if (!bytes)
        return;
    for (size_t i = 0; i < SPY_ARGUMENTS; i++)
        arguments[i] = (uint64_t)registers[order[i]];

    size_t size = breakpoint->watch ? peek_buffer(memory, breakpoint->watch, arguments, bytes) : 0;

    if (!breakpoint->watch)
        show_call(memory, breakpoint->name, arguments, &call);
    else if (size && log_is_new(breakpoint->number, bytes, size))
        log_record(SPY_BUFFER, breakpoint->number, NULL, bytes, size);
    scratch_return();
}

static void on_trap(int number, siginfo_t *unused, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    struct breakpoint *breakpoint = slot_of((uintptr_t)registers[REG_RIP] - 1);
    int saved_errno = errno;
    long memory = open_memory();

    (void)unused;
    if (stepping_over) {
        poke(memory, stepping_over->address, INT3);
        stepping_over = NULL;
        registers[REG_EFL] &= ~TRAP_FLAG;
    } else if (breakpoint->address && memory >= 0) {
        record(memory, breakpoint, registers);
        poke(memory, breakpoint->address, breakpoint->original);
        registers[REG_RIP]--;
        if (breakpoint->hits_left > 1) {
            breakpoint->hits_left--;
            stepping_over = breakpoint;
            registers[REG_EFL] |= TRAP_FLAG;
        }
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
    syscall(SYS_close, memory);
    errno = saved_errno;
}

void breakpoints_arm(void)
{
    struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
    long memory = open_memory();

    sigfillset(&action.sa_mask);
    if (used_count)
        sigaction(SIGTRAP, &action, NULL);
    for (uint32_t i = 0; i < used_count; i++) {
        struct breakpoint *breakpoint = &slots[used[i]];

        if (peek(memory, breakpoint->address, &breakpoint->original, 1))
            poke(memory, breakpoint->address, INT3);
    }
    syscall(SYS_close, memory);
}
