#include "tracer/process/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static int memory_of(struct tracee *tracee)
{
    char path[32];

    if (tracee->memory <= 0) {
        snprintf(path, sizeof path, "/proc/%d/mem", (int)tracee->pid);
        tracee->memory = open(path, O_RDWR | O_CLOEXEC);
    }
    return tracee->memory;
}

void tracee_forget(struct tracee *tracee)
{
    if (tracee->memory > 0)
        close(tracee->memory);
    tracee->memory = 0;
}

bool tracee_read(struct tracee *tracee, uint64_t address, void *to, size_t size)
{
    return pread(memory_of(tracee), to, size, (off_t)address) == (ssize_t)size;
}

bool tracee_write(struct tracee *tracee, uint64_t address, const void *from, size_t size)
{
    return pwrite(memory_of(tracee), from, size, (off_t)address) == (ssize_t)size;
}

bool tracee_get(const struct tracee *tracee, register_set *values)
{
    return ptrace(PTRACE_GETREGS, tracee->pid, NULL, values) == 0;
}

bool tracee_set(const struct tracee *tracee, const register_set *values)
{
    return ptrace(PTRACE_SETREGS, tracee->pid, NULL, values) == 0;
}

void tracee_resume(const struct tracee *tracee, int signal)
{
    ptrace(PTRACE_CONT, tracee->pid, NULL, (long)signal);
}

bool tracee_wait(const struct tracee *tracee, int *status)
{
    *status = SIGKILL;
    while (waitpid(tracee->pid, status, __WALL) < 0 && errno == EINTR)
        continue;
    return WIFSTOPPED(*status);
}

pid_t tracee_offspring(const struct tracee *tracee)
{
    unsigned long id = 0;

    ptrace(PTRACE_GETEVENTMSG, tracee->pid, NULL, &id);
    return (pid_t)id;
}

/* A thread that dies meanwhile is left to be reaped. The death of a leader is not even reported
   until its threads have been, so the wait gives up after some interruptions. */
static bool run_to_system_call_stop(const struct tracee *tracee)
{
    const int patience = 200;
    int status = 0;

    ptrace(PTRACE_SYSCALL, tracee->pid, NULL, NULL);
    for (int tries = 0; tries < patience; tries++) {
        siginfo_t info;

        if (waitid(P_PID, (id_t)tracee->pid, &info, WEXITED | WSTOPPED | WNOWAIT | __WALL) < 0)
            continue;
        if (info.si_code != CLD_TRAPPED || !tracee_wait(tracee, &status))
            return false;
        if (WSTOPSIG(status) == SYSTEM_CALL_STOP)
            return true;
        ptrace(PTRACE_SYSCALL, tracee->pid, NULL, NULL);
    }
    return false;
}

long tracee_call(const struct tracee *tracee, uint64_t gate, const uint64_t call[7])
{
    register_set saved, values;

    if (!tracee_get(tracee, &saved))
        return -ESRCH;
    values = saved;
    values.rip = gate;
    values.rax = call[0];
    values.rdi = call[1];
    values.rsi = call[2];
    values.rdx = call[3];
    values.r10 = call[4];
    values.r8 = call[5];
    values.r9 = call[6];
    tracee_set(tracee, &values);
    /* It stops on the way in, and on the way out. */
    for (int stop = 0; stop < 2; stop++)
        if (!run_to_system_call_stop(tracee))
            return -ESRCH;
    return tracee_get(tracee, &values) && tracee_set(tracee, &saved) ? (long)values.rax : -ESRCH;
}

uint64_t register_value(const register_set *values, uint8_t number)
{
    const uint64_t by_number[] = {values->rax, values->rcx, values->rdx, values->rbx,
                                  values->rsp, values->rbp, values->rsi, values->rdi,
                                  values->r8,  values->r9,  values->r10, values->r11,
                                  values->r12, values->r13, values->r14, values->r15};

    return number < sizeof by_number / sizeof *by_number ? by_number[number] : 0;
}
