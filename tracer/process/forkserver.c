#include "tracer/process/forkserver.h"

#include <elf.h>
#include <errno.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/formats/protocol.h"
#include "tracer/code/x86_decode.h"

#define FOLLOW_OFFSPRING                                                                           \
    (PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC)
#define ALWAYS (PTRACE_O_EXITKILL | PTRACE_O_TRACESYSGOOD)

/* ptrace stops the template inside each clone(), so the loop needs no other way to wait. */
static const uint8_t loop[] = {
    0xb8, SYS_clone, 0, 0, 0, /* again: mov eax, SYS_clone */
    0x0f, 0x05,               /*        syscall            */
    0x85, 0xc0,               /*        test eax, eax      */
    0x79, 0xf5,               /*        jns again          */
    0xcc,                     /*        int3               */
};

enum {
    GATE_OFFSET = 5,
    GATE_SIZE = 2,
    /* What the child ends with if it may not be traced. */
    STATUS_UNTRACEABLE = 126,
};

static _Noreturn void become_program(const struct forkserver_options *options)
{
    /* A run that signals its whole group must not reach the tracer. */
    setpgid(0, 0);
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) < 0)
        _exit(STATUS_UNTRACEABLE);
    execv(options->path, options->argv);
    dprintf(STDERR_FILENO, "cannot execute %s: %s\n", options->path, strerror(errno));
    _exit(127);
}

static uint64_t auxiliary_value(pid_t pid, uint64_t type)
{
    char *path = string_format("/proc/%d/auxv", (int)pid);
    struct buffer vector = {0};
    struct error ignored;
    uint64_t pair[2], value = 0;

    file_read_start(path, PAGE, &vector, &ignored);
    for (size_t at = 0; at + sizeof pair <= vector.size; at += sizeof pair) {
        memcpy(pair, vector.data + at, sizeof pair);
        value = pair[0] == type ? pair[1] : value;
    }
    buffer_free(&vector);
    free(path);
    return value;
}

static bool has_threads(pid_t pid)
{
    char *path = string_format("/proc/%d/task", (int)pid);
    struct stat tasks;
    bool several = stat(path, &tasks) == 0 && tasks.st_nlink > 3;

    free(path);
    return several;
}

/* Returns false, with a wait status, if the program ended first. */
static bool run_to(struct tracee *program, uint64_t address, register_set *values, int *status)
{
    const uint8_t trap = X86_INT3;
    uint8_t original = 0;
    int signal = 0;

    tracee_read(program, address, &original, 1);
    tracee_write(program, address, &trap, 1);
    do {
        tracee_resume(program, signal);
        if (!tracee_wait(program, status))
            return false;
        signal = WSTOPSIG(*status);
    } while (signal != SIGTRAP || !tracee_get(program, values) || values->rip != address + 1);
    values->rip = address;
    return tracee_write(program, address, &original, 1);
}

/* The first system call borrows the instruction at which the program stands. */
static long map_loop(struct forkserver *server)
{
    const uint64_t call[7] = {
        SYS_mmap, 0, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, UINT64_MAX};
    struct tracee *program = &server->original;
    uint64_t here = server->at_entry.rip;
    uint8_t borrowed[GATE_SIZE];

    if (!tracee_read(program, here, borrowed, GATE_SIZE) ||
        !tracee_write(program, here, loop + GATE_OFFSET, GATE_SIZE))
        return -errno;

    long page = tracee_call(program, here, call);

    tracee_write(program, here, borrowed, GATE_SIZE);
    return page < 0 || tracee_write(program, (uint64_t)page, loop, sizeof loop) ? page : -errno;
}

/* Where the C library keeps the thread's id, which fork() would update; 0 if that is unknown. */
static uint64_t thread_id_address(struct forkserver *server)
{
    uint64_t scratch = server->at_entry.rsp - 256, address = 0;
    const uint64_t call[7] = {SYS_prctl, PR_GET_TID_ADDRESS, scratch};

    if (tracee_call(&server->original, server->gate, call) == 0)
        tracee_read(&server->original, scratch, &address, sizeof address);
    return address;
}

static int make_template(struct forkserver *server, bool is_quiet, struct error *error)
{
    const uint64_t silence[7] = {SYS_dup2, STDOUT_FILENO, STDERR_FILENO};
    long page = map_loop(server);
    register_set *values = &server->at_loop;

    if (page < 0)
        return error_set(error, "this system does not let a debugger change its code: %s",
                         strerror((int)-page));
    server->gate = (uint64_t)page + GATE_OFFSET;
    if (is_quiet)
        tracee_call(&server->original, server->gate, silence);
    /* Otherwise the kernel could take a copy to be in a system call that is to be restarted. */
    server->at_entry.orig_rax = UINT64_MAX;
    *values = server->at_entry;
    values->rip = (uint64_t)page;
    values->r10 = thread_id_address(server);
    values->rdi =
        CLONE_PARENT | SIGCHLD | (values->r10 ? CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID : 0);
    values->rsi = 0;
    tracee_set(&server->original, values);
    ptrace(PTRACE_SETOPTIONS, server->original.pid, NULL, (long)(ALWAYS | FOLLOW_OFFSPRING));
    return 0;
}

int forkserver_start(struct forkserver *server, const struct forkserver_options *options,
                     int *status, struct error *error)
{
    struct tracee *program = &server->original;

    *server = (struct forkserver){.original.pid = fork()};
    if (program->pid < 0)
        return error_errno(error, "it cannot be started");
    if (program->pid == 0)
        become_program(options);
    if (!tracee_wait(program, status))
        return !WIFEXITED(*status) || WEXITSTATUS(*status) != STATUS_UNTRACEABLE
                   ? 1
                   : error_set(error, "this system forbids ptrace\nAllow it (kernel.yama.ptrace_"
                                      "scope, or the container's settings), or use gimlet-cc.");
    ptrace(PTRACE_SETOPTIONS, program->pid, NULL, (long)ALWAYS);
    tracee_get(program, &server->at_entry);
    server->loader_base = auxiliary_value(program->pid, AT_BASE);
    if (server->loader_base && !options->start_early &&
        !run_to(program, auxiliary_value(program->pid, AT_ENTRY), &server->at_entry, status))
        return 1;
    server->has_threads = has_threads(program->pid);
    return make_template(server, options->is_quiet, error);
}

static int fork_template(const struct tracee *template, const register_set *values,
                         struct tracee *copy, struct error *error)
{
    int status;

    /* Signals that a run sent to its group are dropped here. */
    do {
        tracee_resume(template, 0);
        if (!tracee_wait(template, &status))
            return error_set(error, "a run killed its forkserver");
    } while (WSTOPSIG(status) != SIGTRAP);
    *copy = (struct tracee){.pid = stop_event(status) ? tracee_offspring(template) : 0};
    if (!copy->pid || !tracee_wait(copy, &status) || !tracee_set(copy, values))
        return error_set(error, "it cannot fork; the limit on processes or memory may be too low");
    return 0;
}

int forkserver_copy(const struct forkserver *server, const struct tracee *template,
                    struct tracee *copy, struct error *error)
{
    return fork_template(template, &server->at_entry, copy, error);
}

int forkserver_add_template(const struct forkserver *server, struct tracee *template,
                            struct error *error)
{
    return fork_template(&server->original, &server->at_loop, template, error);
}
