#include "tracer/supervisor.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/watchdog.h"
#include "tracer/process/loader.h"

#define INSPECTION_PERIOD (4 * MILLISECOND)
/* Traps are the tracer's doing, so their time does not count against the run. */
#define TRAP_ALLOWANCE (100 * MICROSECOND)
#define SAMPLE_GAP (200 * MICROSECOND)
#define SAMPLING_TIME (200 * MILLISECOND)

struct task {
    struct tracee tracee;
    uint64_t blocked; /* signals, if dispositions are kept */
    bool is_foreign;  /* it has become another program */
};

struct run_state {
    const struct supervision *plan;
    pid_t first;
    ARRAY(struct task) tasks;
    struct watch watch;
    uint64_t next_inspection, end_of_sampling;
    enum outcome breach; /* OUTCOME_DONE until it breaks a limit */
    int recorded_signal;
    bool had_offspring;
};

static struct task *task_of(struct run_state *run, pid_t pid)
{
    array_each(task, &run->tasks)
        if (task->tracee.pid == pid)
            return task;
    array_push(&run->tasks, {.tracee.pid = pid});
    return &run->tasks.items[run->tasks.count - 1];
}

static void forget_task(struct run_state *run, pid_t pid)
{
    struct task *task = task_of(run, pid);

    tracee_forget(&task->tracee);
    *task = run->tasks.items[--run->tasks.count];
}

/* Until it has been reaped, its id cannot be another process's. */
static bool is_ours(pid_t pid)
{
    siginfo_t ignored;

    return pid > 0 && waitid(P_PID, (id_t)pid, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/* The function that the loader has called is empty, so this returns from it. */
static bool follow_loader(const struct supervision *plan, struct tracee *tracee,
                          register_set *values)
{
    image_locate(plan->image, tracee->pid, IN_RUN);
    loader_report(plan->image, plan->results);
    if (plan->traps)
        traps_follow_loader(plan->traps, tracee);
    values->rsp += sizeof values->rip;
    return tracee_read(tracee, values->rsp - sizeof values->rip, &values->rip, sizeof values->rip);
}

static bool take_trap(struct run_state *run, struct task *task, int signal)
{
    const struct supervision *plan = run->plan;
    register_set values;

    if ((signal != SIGTRAP && signal != SIGILL) || task->is_foreign ||
        !tracee_get(&task->tracee, &values))
        return false;
    if (signal == SIGTRAP && plan->loader_signal && values.rip - 1 == plan->loader_signal)
        return follow_loader(plan, &task->tracee, &values) && tracee_set(&task->tracee, &values);
    if (!plan->traps || !traps_handle(plan->traps, &task->tracee, signal, &values))
        return false;
    run->watch.charged -= (int64_t)TRAP_ALLOWANCE;
    run->watch.since = MIN(run->watch.since + TRAP_ALLOWANCE, run->watch.last_tick);
    return tracee_set(&task->tracee, &values);
}

static bool is_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
           signal == SIGABRT || signal == SIGTRAP || signal == SIGSYS;
}

static void ask_for_sample(const struct run_state *run)
{
    const struct timespec gap = clock_timespec(SAMPLE_GAP);

    nanosleep(&gap, NULL);
    kill(run->first, run->plan->results->evidence.stack_count < STACK_SAMPLES ? SIGSTOP : SIGKILL);
}

static void take_event(struct run_state *run, struct task *task, int event)
{
    if (event == PTRACE_EVENT_EXEC) {
        task->is_foreign = true;
        tracee_forget(&task->tracee);
        return;
    }
    run->had_offspring = true;
    if (run->plan->traps)
        traps_note_offspring(run->plan->traps);

    pid_t offspring = tracee_offspring(&task->tracee);

    /* It may have come and gone before its parent's stop is seen. */
    if (is_ours(offspring))
        task_of(run, offspring);
}

static void resume(const struct run_state *run, const struct task *task, int signal)
{
    if (run->plan->dispositions)
        ptrace(PTRACE_SYSCALL, task->tracee.pid, NULL, (long)signal);
    else
        tracee_resume(&task->tracee, signal);
}

/* SIGSTOP is never passed on. It greets each new task and asks for samples, and a run that stopped
   itself would only look like a hang. */
static void take_stop(struct run_state *run, pid_t pid, int status)
{
    const struct supervision *plan = run->plan;
    int stop = WSTOPSIG(status);
    int signal = stop_event(status) || stop == SIGSTOP || stop == SYSTEM_CALL_STOP ? 0 : stop;
    bool is_sample = stop == SIGSTOP && run->breach != OUTCOME_DONE;

    if (stop_event(status))
        take_event(run, task_of(run, pid), stop_event(status));

    struct task *task = task_of(run, pid);

    if (take_trap(run, task, signal)) {
        if (plan->dispositions)
            dispositions_restore(plan->dispositions, &task->tracee, signal, task->blocked);
        resume(run, task, 0);
        return;
    }
    if (is_sample)
        unwinder_sample(plan->unwinder, &task->tracee, &plan->results->evidence);
    if (is_fault(signal) && !plan->traps && run->breach == OUTCOME_DONE) {
        unwinder_record_fault(plan->unwinder, &task->tracee, &plan->results->evidence);
        run->recorded_signal = signal;
    }
    if (plan->dispositions)
        dispositions_observe(plan->dispositions, &task->tracee, signal, &task->blocked);
    resume(run, task, signal);
    if (is_sample)
        ask_for_sample(run);
}

static void drop_evidence(const struct run_state *run)
{
    struct evidence *evidence = &run->plan->results->evidence;

    evidence->stack_count = evidence->object_count = 0;
    evidence->kind[0] = '\0';
}

static void inspect(struct run_state *run)
{
    const struct supervision *plan = run->plan;
    uint64_t now = clock_now();

    if (plan->capture)
        capture_drain(plan->capture);
    if (now < run->next_inspection)
        return;
    run->next_inspection = now + INSPECTION_PERIOD;

    if (run->breach != OUTCOME_DONE) {
        if (now >= run->end_of_sampling)
            kill(run->first, SIGKILL);
        return;
    }
    if ((run->breach = watchdog_inspect(run->first, &run->watch)) == OUTCOME_DONE)
        return;
    run->end_of_sampling = now + SAMPLING_TIME;
    drop_evidence(run);
    ask_for_sample(run);
}

static int wait_for_first(struct run_state *run)
{
    for (;;) {
        int status = SIGKILL;
        pid_t pid = waitpid(-1, &status, __WALL);

        if (pid < 0 && errno != EINTR)
            return status;
        if (pid > 0 && WIFSTOPPED(status))
            take_stop(run, pid, status);
        else if (pid > 0)
            forget_task(run, pid);
        if (pid == run->first && !WIFSTOPPED(status))
            return status;
        inspect(run);
    }
}

/* A leader is reported only after its threads, so all are killed before any is waited for. */
static void end_the_rest(struct run_state *run)
{
    for (;;) {
        int status;

        for (uint32_t i = run->tasks.count; i--;) {
            pid_t pid = run->tasks.items[i].tracee.pid;

            if (is_ours(pid))
                kill(pid, SIGKILL);
            else
                forget_task(run, pid);
        }
        if (!run->tasks.count)
            return;

        pid_t pid = waitpid(-1, &status, __WALL);

        if (pid > 0 && WIFSTOPPED(status))
            task_of(run, pid);
    }
}

struct run_summary supervise(const struct supervision *supervision, struct tracee child)
{
    struct run_state run = {supervision, child.pid,
                            .next_inspection = clock_now() + INSPECTION_PERIOD};

    array_push(&run.tasks, {.tracee = child});
    if (supervision->dispositions)
        dispositions_begin_run(supervision->dispositions, &run.tasks.items[0].tracee);
    take_stop(&run, child.pid, W_STOPCODE(SIGSTOP));

    int status = wait_for_first(&run);

    end_the_rest(&run);
    array_free(&run.tasks);
    supervision->results->wait_status = status;
    if (run.breach != OUTCOME_DONE)
        return (struct run_summary){run.breach, run.had_offspring};
    if (!WIFSIGNALED(status) || WTERMSIG(status) != run.recorded_signal)
        drop_evidence(&run);
    return (struct run_summary){WIFSIGNALED(status) ? OUTCOME_CRASH : OUTCOME_EXIT,
                                run.had_offspring};
}
