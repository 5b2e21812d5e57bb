#include "runtime/x86_syscall_filter.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <ucontext.h>

#include "runtime/process_state.h"
#include "runtime/x86_bare.h"

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define LOAD_HIGH_HALF(field)                                                                      \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + 4)
#define UNLESS_SKIP(value, count) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, count)
#define GIVE(action) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##action)
#define ALLOW(name) UNLESS_SKIP(SYS_##name, 1), GIVE(ALLOW)
/* In a register that these calls do not use. */
#define PASSWORD 0x6c6d6967
#define ALLOW_WITH_PASSWORD(name)                                                                  \
    UNLESS_SKIP(SYS_##name, 4), LOAD(args[3]), UNLESS_SKIP(PASSWORD, 1), GIVE(ALLOW), GIVE(TRAP)

enum {
    FREE_CALL_RULE = 4 /* where one more call can be allowed */
};

/* clang-format off */
static struct sock_filter rules[] = {
    LOAD(arch), BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0), GIVE(TRAP),
    LOAD(nr),
    [FREE_CALL_RULE] = ALLOW(read),
    /* An error number of 0 feigns success. */
    UNLESS_SKIP(SYS_rt_sigaction, 6), LOAD(args[0]), UNLESS_SKIP(SIGSYS, 1), GIVE(ERRNO),
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNSAVED_SIGNAL, 0, 1), GIVE(TRAP), GIVE(ALLOW),
    /* Descriptors, and what they lead to. */
    ALLOW(read), ALLOW(write), ALLOW(open), ALLOW(openat), ALLOW(creat), ALLOW(close),
    ALLOW(close_range), ALLOW(lseek), ALLOW(pread64), ALLOW(pwrite64), ALLOW(readv), ALLOW(writev),
    ALLOW(dup), ALLOW(dup2), ALLOW(dup3), ALLOW(fcntl), ALLOW(ioctl), ALLOW(flock), ALLOW(fsync),
    ALLOW(fdatasync), ALLOW(ftruncate), ALLOW(fallocate), ALLOW(fadvise64), ALLOW(sendfile),
    ALLOW(copy_file_range), ALLOW(getdents64), ALLOW(pipe), ALLOW(pipe2), ALLOW(memfd_create),
    ALLOW(poll), ALLOW(ppoll), ALLOW(select), ALLOW(pselect6), ALLOW(socket), ALLOW(connect),
    ALLOW(sendto), ALLOW(recvfrom), ALLOW(recvmsg), ALLOW(getsockname), ALLOW(getpeername),
    ALLOW(socketpair), ALLOW(getsockopt), ALLOW(setsockopt), ALLOW(sendmsg), ALLOW(shutdown),
    ALLOW(preadv), ALLOW(pwritev), ALLOW(splice), ALLOW(readahead), ALLOW(sync_file_range),
    ALLOW(getdents), ALLOW(eventfd2), ALLOW(epoll_create1), ALLOW(epoll_ctl), ALLOW(epoll_wait),
    ALLOW(epoll_pwait), ALLOW(timerfd_create), ALLOW(timerfd_settime),
    /* Files, which outlive a fork just the same. */
    ALLOW(stat), ALLOW(fstat), ALLOW(lstat), ALLOW(newfstatat), ALLOW(statx), ALLOW(statfs),
    ALLOW(fstatfs), ALLOW(access), ALLOW(faccessat), ALLOW(faccessat2), ALLOW(readlink),
    ALLOW(readlinkat), ALLOW(getcwd), ALLOW(truncate), ALLOW(mkdir), ALLOW(mkdirat), ALLOW(rmdir),
    ALLOW(unlink), ALLOW(unlinkat), ALLOW(rename), ALLOW(renameat), ALLOW(renameat2), ALLOW(link),
    ALLOW(linkat), ALLOW(symlink), ALLOW(symlinkat), ALLOW(mknodat), ALLOW(chmod), ALLOW(fchmod),
    ALLOW(fchmodat), ALLOW(chown), ALLOW(fchown), ALLOW(lchown), ALLOW(fchownat), ALLOW(utime),
    ALLOW(utimes), ALLOW(utimensat), ALLOW(getxattr), ALLOW(lgetxattr), ALLOW(fgetxattr),
    ALLOW(listxattr), ALLOW(llistxattr), ALLOW(flistxattr), ALLOW(fsetxattr),
    ALLOW(setxattr), ALLOW(lsetxattr), ALLOW(removexattr), ALLOW(fremovexattr), ALLOW(mknod),
    /* What runtime/snapshot.h and runtime/process_state.h put back. */
    ALLOW(brk), ALLOW(mmap), ALLOW(mremap), ALLOW(madvise),
    ALLOW(msync), ALLOW(chdir), ALLOW(fchdir), ALLOW(umask), ALLOW(rt_sigprocmask),
    ALLOW(rt_sigreturn), ALLOW(rt_sigpending), ALLOW(sigaltstack), ALLOW(alarm),
    /* What leaves no trace. */
    ALLOW(futex), ALLOW(kill), ALLOW(tgkill), ALLOW(pause), ALLOW(nanosleep), ALLOW(clock_nanosleep),
    ALLOW(restart_syscall), ALLOW(sched_yield), ALLOW(sched_getaffinity), ALLOW(getpid),
    ALLOW(getppid), ALLOW(gettid), ALLOW(getpgrp), ALLOW(getuid), ALLOW(geteuid), ALLOW(getgid),
    ALLOW(getegid), ALLOW(getgroups), ALLOW(getrlimit), ALLOW(getrusage), ALLOW(times), ALLOW(time),
    ALLOW(gettimeofday), ALLOW(clock_gettime), ALLOW(clock_getres), ALLOW(getrandom), ALLOW(uname),
    ALLOW(sysinfo), ALLOW(wait4), ALLOW(process_vm_readv), ALLOW(waitid), ALLOW(getpgid),
    ALLOW(getsid), ALLOW(getresuid), ALLOW(getresgid), ALLOW(getpriority), ALLOW(getitimer),
    ALLOW(getcpu), ALLOW(capget), ALLOW(mincore), ALLOW(rt_sigsuspend),
    UNLESS_SKIP(SYS_prctl, 4), LOAD(args[0]), UNLESS_SKIP(PR_CAPBSET_READ, 1), GIVE(ALLOW), GIVE(TRAP),
    ALLOW_WITH_PASSWORD(mprotect), ALLOW_WITH_PASSWORD(munmap),
    /* The timers of processor time are not put back. */
    UNLESS_SKIP(SYS_setitimer, 4), LOAD(args[0]), UNLESS_SKIP(ITIMER_REAL, 1), GIVE(ALLOW), GIVE(TRAP),
    /* Reading a limit, but not setting one. */
    UNLESS_SKIP(SYS_prlimit64, 5), LOAD(args[2]), UNLESS_SKIP(0, 3), LOAD_HIGH_HALF(args[2]),
    UNLESS_SKIP(0, 1), GIVE(ALLOW),
    GIVE(TRAP),
};
/* clang-format on */

bool x86_filter_syscalls(bool stops_munmap)
{
    struct sock_fprog filter = {COUNT_OF(rules), rules};

    if (!stops_munmap)
        rules[FREE_CALL_RULE].k = SYS_munmap;
    /* Without the flag, which came in Linux 4.17, some kernels slow the process down. */
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           (bare_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW,
                         &filter) == 0 ||
            bare_syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &filter) == 0);
}

long x86_syscall_unfiltered(long number, uintptr_t start, size_t size, int protection)
{
    return bare_syscall(number, start, size, protection, PASSWORD);
}

struct stopped_syscall x86_stopped_syscall(const siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;

    /* A code above 0 means that the kernel sent it. */
    return (struct stopped_syscall){
        info->si_code > 0 ? info->si_syscall : -1,
        {(uintptr_t)registers[REG_RDI], (uintptr_t)registers[REG_RSI],
         (uintptr_t)registers[REG_RDX]},
        &registers[REG_RAX],
    };
}
