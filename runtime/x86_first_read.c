#include "runtime/x86_first_read.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "runtime/channel.h"
#include "runtime/open_files.h"

/* Each system call waits twice for a core. */
#define TRACING_TIME (2 * SECOND)

enum {
    SYSCALL_STOP = SIGTRAP | 0x80,
    SYSCALL_INSTRUCTION_SIZE = 2,
};

/* The server has the child's working folder and standard input, so a path means the same to both.
 */
static bool may_name_input(pid_t child, int folder, unsigned long long address)
{
    char path[PATH_LIMIT] = "";
    struct stat named, input;

    if (syscall(SYS_process_vm_readv, child, &(struct iovec){path, sizeof path - 1}, 1,
                &(struct iovec){(void *)address, sizeof path - 1}, 1, 0) <= 0)
        return true;
    if (folder != AT_FDCWD)
        return *path || folder == STDIN_FILENO;
    return stat(path, &named) == 0 && stat(channel.requests->setup.input_path, &input) == 0 &&
           named.st_dev == input.st_dev && named.st_ino == input.st_ino;
}

static bool is_preparation(pid_t child, const struct user_regs_struct *call)
{
    switch (call->orig_rax) {
    case SYS_openat:
        return !(call->rdx & (O_ACCMODE | O_CREAT | O_TRUNC)) &&
               !may_name_input(child, (int)call->rdi, call->rsi);
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_faccessat2:
        return !may_name_input(child, (int)call->rdi, call->rsi);
    case SYS_access:
    case SYS_stat:
    case SYS_readlink:
        return !may_name_input(child, AT_FDCWD, call->rdi);
    case SYS_mmap:
        return (int)call->r8 != STDIN_FILENO &&
               !((call->r10 & MAP_SHARED) && (call->rdx & PROT_WRITE));
    /* Standard output and standard error lead nowhere, and no other file is open for writing. */
    case SYS_read:
    case SYS_pread64:
    case SYS_write:
    case SYS_lseek:
    case SYS_fstat:
    case SYS_ioctl:
    case SYS_getdents64:
    case SYS_close:
        return (int)call->rdi != STDIN_FILENO;
    case SYS_brk:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_futex:
    case SYS_rt_sigaction:
    case SYS_rt_sigprocmask:
    case SYS_getrandom:
    case SYS_getcwd:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
    case SYS_umask:
    case SYS_uname:
    case SYS_sysinfo:
    case SYS_prlimit64:
    case SYS_sched_getaffinity:
        return true;
    default:
        return false;
    }
}

/* Returns the signal with which it has stopped, or 0 if it has ended or the time is up. */
static int await_stop(pid_t child, uint64_t deadline)
{
    siginfo_t news;

    while (waitid(P_PID, (id_t)child, &news, WSTOPPED | WEXITED | WNOWAIT) < 0)
        if (errno != EINTR || clock_now() > deadline)
            return 0;
    return news.si_code == CLD_TRAPPED ? news.si_status : 0;
}

static bool step(pid_t child, uint64_t deadline)
{
    return clock_now() < deadline && ptrace(PTRACE_SYSCALL, child, NULL, NULL) == 0 &&
           await_stop(child, deadline) == SYSCALL_STOP;
}

static bool put_off(pid_t child, struct user_regs_struct *call, int signal_number)
{
    uint64_t blocked;

    if (ptrace(PTRACE_GETSIGMASK, child, sizeof blocked, &blocked) < 0 ||
        blocked >> (signal_number - 1) & 1)
        return false;
    call->rax = call->orig_rax;
    call->orig_rax = (unsigned long long)-1;
    call->rip -= SYSCALL_INSTRUCTION_SIZE;
    return ptrace(PTRACE_SETREGS, child, NULL, call) == 0 && kill(child, signal_number) == 0 &&
           ptrace(PTRACE_DETACH, child, NULL, NULL) == 0;
}

/* Whether the call that it is leaving took the last descriptor whose offset can be put back. */
static bool took_last_descriptor(pid_t child, struct user_regs_struct *call)
{
    return call->orig_rax == SYS_openat && ptrace(PTRACE_GETREGS, child, NULL, call) == 0 &&
           (long long)call->rax >= DESCRIPTOR_LIMIT - 1;
}

bool x86_signal_at_first_read(pid_t child, int signal_number)
{
    uint64_t deadline = clock_now() + LONGEST_STRETCH * channel.requests->time_limit + TRACING_TIME;
    struct user_regs_struct call = {0};

    if (await_stop(child, deadline) != SIGSTOP ||
        ptrace(PTRACE_SETOPTIONS, child, NULL, (long)PTRACE_O_TRACESYSGOOD) < 0)
        return false;
    /* It stops as it enters each call, and again as it leaves. */
    do {
        bool is_full = took_last_descriptor(child, &call);

        if (!step(child, deadline) || ptrace(PTRACE_GETREGS, child, NULL, &call) < 0)
            return false;
        if (is_full || !is_preparation(child, &call) ||
            (call.orig_rax == SYS_rt_sigaction && (int)call.rdi == signal_number))
            return put_off(child, &call, signal_number);
    } while (step(child, deadline));
    return false;
}
