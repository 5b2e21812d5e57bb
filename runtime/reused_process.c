#include "runtime/reused_process.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/process_state.h"
#include "runtime/prologue.h"
#include "runtime/snapshot.h"
#include "runtime/undefined.h"
#include "runtime/x86_bare.h"
#include "runtime/x86_syscall_filter.h"

struct reused_process {
    struct resident resident;
    bool skips_prologue;
    bool blocks_signals; /* then a system call that is stopped kills it */
    const char *problem;
    char text[64]; /* room for one */
    struct snapshot *snapshot;
    struct memory_files files;
    struct process_state state;
    struct float_modes float_modes;
    void *start[5]; /* for __builtin_setjmp(), which no sanitizer intercepts */
    uint8_t stack[1 << 16] __attribute__((aligned(16)));
};

/* One for test cases that need a prologue of their own, and one for the others. */
static struct reused_process *processes[2];
/* That of the current run. */
static struct reused_process *process;

static _Noreturn void give_up(const char *problem, enum outcome outcome)
{
    process->problem = problem;
    for (;;)
        resident_answer(&process->resident, outcome);
}

static void start_again(void)
{
    struct vitals vitals;
    const char *problem = "it closes descriptors that it did not open";

    if (!vitals_read(&vitals, process->files.stat) ||
        (problem = process_state_restore(&process->state, vitals.handled_signals)) ||
        (problem = snapshot_restore(process->snapshot, vitals.footprint)))
        give_up(problem, OUTCOME_EXIT);
    x86_load_float_modes(&process->float_modes);
    __builtin_longjmp(process->start, 1);
}

static const char *describe_syscall(long number)
{
    switch (number) {
    case SYS_clone:
    case SYS_clone3:
    case SYS_fork:
    case SYS_vfork:
        return "it starts threads or other processes";
    case SYS_rt_sigaction:
        /* The C library does so before it starts its first thread. */
        return "it starts threads, or handles real-time signals";
    case SYS_execve:
    case SYS_execveat:
        return "it becomes another program";
    case SYS_setrlimit:
    case SYS_prlimit64:
        return "it changes its own limits";
    case SYS_mprotect:
        return "it changes the protection of memory that was there before main()";
    default:
        snprintf(process->text, sizeof process->text,
                 "it makes system call %ld, whose effect cannot be undone", number);
        return process->text;
    }
}

static void on_stopped_syscall(int number, siginfo_t *info, void *context)
{
    struct stopped_syscall call = x86_stopped_syscall(info, context);
    const uintptr_t *arguments = call.arguments;

    (void)number;
    if (call.number == SYS_exit || call.number == SYS_exit_group) {
        channel.results->wait_status = W_EXITCODE((int)(arguments[0] & 0xff), 0);
        x86_call_on_stack(start_again, process->stack + sizeof process->stack);
    }
    if (call.number == SYS_munmap)
        snapshot_note_unmapping(process->snapshot, arguments[0], arguments[1]);
    else if (call.number != SYS_mprotect ||
             snapshot_has_memory_in(process->snapshot, arguments[0], arguments[1]))
        give_up(describe_syscall(call.number), OUTCOME_DONE);
    *call.result =
        x86_syscall_unfiltered(call.number, arguments[0], arguments[1], (int)arguments[2]);
}

static const char *prepare(struct memory_files *files)
{
    struct sigaction action = {.sa_sigaction = on_stopped_syscall, .sa_flags = SA_SIGINFO};
    struct process_state *state = &process->state;

    /* One write to a huge page would make all of it look written. */
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    sigfillset(&action.sa_mask);
    __sigaction(SIGSYS, &action, NULL);
    x86_save_float_modes(&process->float_modes);
    *state = (struct process_state){0};
    *files = (struct memory_files){process_state_open(state, "/proc/self/maps", O_RDONLY),
                                   process_state_open(state, "/proc/self/pagemap", O_RDONLY),
                                   process_state_open(state, "/proc/self/stat", O_RDONLY)};
    if (files->maps < 0 || files->pagemap < 0 || files->stat < 0 || !process_state_save(state))
        return "this system does not let it open its own files in /proc";
    return x86_filter_syscalls(!process->blocks_signals)
               ? NULL
               : "this system does not let it filter its system calls";
}

/* Returns once for each run. The stack is put back with all else, so its callers return again. */
__attribute__((noinline)) static void wait_for_inputs(void)
{
    if (__builtin_setjmp(process->start) == 0) {
        const char *problem = prepare(&process->files);

        if (problem || (problem = snapshot_take(process->snapshot, process->files)))
            give_up(problem, OUTCOME_DONE);
    }
    prologue_end_run();
    resident_answer(&process->resident, OUTCOME_EXIT);
    undefined_begin_run();
    process_state_unblock_signals(&process->state);
}

static void hold(void)
{
    wait_for_inputs();
    prologue_resume();
}

/* Returns whether it has answered, which it also does with a problem. */
static bool await_start(void)
{
    struct resident *resident = &process->resident;

    if (resident->pid)
        resident_await(resident, false);
    return resident->pid;
}

/* Each returns true in the child. */

static bool start_after_prologue(void)
{
    if (prologue_spawn(&process->resident, hold))
        return true;
    if (await_start() && !process->problem)
        return false;
    resident_stop(&process->resident);
    process->problem = NULL;
    process->skips_prologue = false;
    batch_repeat_run();
    child_prepare_files();
    return false;
}

static bool start_before_main(void)
{
    if (resident_spawn(&process->resident)) {
        wait_for_inputs();
        return true;
    }
    if (!await_start())
        process->problem = "its memory cannot be saved";
    return false;
}

static enum outcome run(void)
{
    struct resident *resident = &process->resident;

    child_prepare_files();
    if (!resident->pid && process->skips_prologue && start_after_prologue())
        return IN_CHILD;
    if (!resident->pid && start_before_main())
        return IN_CHILD;
    if (process->problem)
        return OUTCOME_DONE;
    resident_give_turn(resident);
    return resident_await(resident, true);
}

/* Returns NULL if there is no room. */
static struct reused_process *choose_process(void)
{
    bool skips_prologue = prologue_may_be_skipped();
    struct reused_process **chosen = &processes[skips_prologue];

    if (!*chosen && (*chosen = shared_with_children(sizeof **chosen))) {
        (*chosen)->snapshot = snapshot_create();
        (*chosen)->skips_prologue = skips_prologue;
    }
    return *chosen && (*chosen)->snapshot ? *chosen : NULL;
}

enum outcome reused_process_run(const char **problem)
{
    *problem = "there is no room for a copy of its memory";
    if (!(process = choose_process()))
        return OUTCOME_DONE;
    process->problem = NULL;

    enum outcome outcome = run();
    int status = channel.results->wait_status;

    if (outcome == IN_CHILD)
        return outcome;
    *problem = process->problem;
    if (outcome == OUTCOME_CRASH && WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS) {
        *problem = "it starts other processes or threads, or exits with all signals blocked";
        process->blocks_signals = true;
    }
    if (*problem)
        resident_stop(&process->resident);
    /* A sanitizer ends its report with an exit. */
    return outcome == OUTCOME_EXIT && channel.results->evidence.kind[0] ? OUTCOME_CRASH : outcome;
}

void reused_process_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(processes); i++)
        if (processes[i])
            resident_stop(&processes[i]->resident);
}
