#include "fuzzer/triage/replay.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/triage/failed_call.h"
#include "fuzzer/triage/uninitialized.h"

enum {
    /* In timeouts: how long a harness may take to set itself up in its first call. */
    LONGEST_SETUP = 10,
};

int replayer_open(struct replayer *replayer, struct target *target, struct error *error)
{
    *replayer = (struct replayer){
        .target = target,
        .executor = executor_create(target, (struct executor_plan){.role = ROLE_REPORT}, error),
        .examiner = examiner_create(&target->program),
    };
    return replayer->executor ? 0 : -1;
}

void replayer_close(struct replayer *replayer)
{
    executor_free(replayer->executor);
    executor_free(replayer->leak_tracer);
    executor_free(replayer->fill_tracer);
    array_free(&replayer->failed_call);
    examiner_free(replayer->examiner);
    faults_free(&replayer->faults);
    *replayer = (struct replayer){0};
}

static int examine(struct replayer *replayer, const struct executor *executor)
{
    faults_examine(&replayer->faults, replayer->examiner, executor, &replayer->run);
    failed_call_judge(replayer, executor);
    replayer->fault = replayer->faults.count ? replayer->faults.items[0] : (struct fault){0};
    return replayer->faults.count != 0;
}

int replay_start(struct replayer *replayer, struct error *error)
{
    if (executor_start(replayer->executor, error) == 0)
        return 0;

    const struct run *run = executor_failed_start(replayer->executor);

    if (!run || run->outcome != OUTCOME_CRASH)
        return -1;
    replayer->run = *run;
    return examine(replayer, replayer->executor);
}

static struct request request_for(const struct replayer *replayer, struct test_case test)
{
    const struct target *target = replayer->target;

    return (struct request){
        .command = COMMAND_RUN,
        .test = test,
        .deadline = replayer->deadline,
        .time_limit = HANG_FACTOR * target_time_limit(target),
        .fresh = true,
        .check_leaks = target_checks_leaks(target),
    };
}

/* What a run keeps in a static variable may be lost only when the next run overwrites it. */
static int run_twice_if_unbalanced(struct executor *executor, struct request request,
                                   struct run *run, struct error *error)
{
    if (executor_run(executor, &request, run, error) < 0)
        return -1;
    if (!run->unbalanced || !request.check_leaks || case_is_injected(request.test))
        return 0;
    request.fresh = false;
    if (executor_run(executor, &request, run, error) < 0)
        return -1;
    if (!run_failed(run) || run->outcome == OUTCOME_LEAK)
        return 0;
    /* Any other failure of the second run is not what the input does in a fresh process. */
    request.fresh = true;
    return executor_run(executor, &request, run, error);
}

/* LeakSanitizer stops the program's threads with ptrace, which a container may deny. */
static bool cannot_check_leaks(const struct run *run)
{
    static const char complaint[] = "LeakSanitizer has encountered a fatal error";

    return run->outcome == OUTCOME_CRASH && run->output.size &&
           memmem(run->output.data, run->output.size, complaint, strlen(complaint));
}

/* Returns 1 if a runner's first call has proved slow whatever its input, and its second quick. */
static int time_setup(struct replayer *replayer, struct error *error)
{
    struct target *target = replayer->target;
    struct request request = {COMMAND_RUN, .deadline = replayer->deadline, .fresh = true,
                              .time_limit = LONGEST_SETUP * target_time_limit(target)};
    struct run first, second;

    replayer->has_timed_setup = true;
    if (executor_run(replayer->executor, &request, &first, error) < 0)
        return -1;
    if (run_failed(&first) || first.duration < target_time_limit(target) / 2)
        return 0;
    request.fresh = false;
    if (executor_run(replayer->executor, &request, &second, error) < 0)
        return -1;
    if (run_failed(&second) || second.duration > first.duration / 4)
        return 0;
    target->setup_time = 2 * first.duration;
    return 1;
}

/* Returns 1 if the run has taught something about the program that calls for another. */
static int adapt(struct replayer *replayer, struct error *error)
{
    struct target *target = replayer->target;

    if (cannot_check_leaks(&replayer->run) && !target->options.ignore_leaks) {
        notice(&target->options.notices,
               "leaks cannot be checked here, since LeakSanitizer may not use ptrace\n"
               "Allow it, as with docker run --cap-add SYS_PTRACE, and use no debugger or strace.");
        target->options.ignore_leaks = true;
        return 1;
    }
    if (replayer->fault.outcome != OUTCOME_TIMEOUT || replayer->has_timed_setup ||
        target->handshake.style == STYLE_FORK)
        return 0;
    replayer->run.output = (struct bytes){0};
    return time_setup(replayer, error);
}

/* The usual stacks of allocations end at the first function without a frame pointer. Whole ones
   make a run many times slower, so they are taken only once it is known to leak. */
static int trace_leaks(struct replayer *replayer, struct test_case test, struct error *error)
{
    struct executor_plan plan = {.role = ROLE_LEAKS};
    struct request request = request_for(replayer, test);
    struct run run;

    if (!replayer->leak_tracer &&
        !(replayer->leak_tracer = executor_create(replayer->target, plan, error)))
        return -1;
    request.time_limit *= LONGEST_STRETCH;
    if (run_twice_if_unbalanced(replayer->leak_tracer, request, &run, error) < 0)
        return -1;
    if (run.is_void || (run_failed(&run) && run.outcome != OUTCOME_LEAK))
        return 1;
    replayer->run = run;
    return examine(replayer, replayer->leak_tracer);
}

int replay(struct replayer *replayer, struct test_case test, struct error *error)
{
    struct run *run = &replayer->run;
    int again;

    if (!replayer->target->has_started && executor_start(replayer->executor, error) < 0)
        return -1;
    do {
        if (run_twice_if_unbalanced(replayer->executor, request_for(replayer, test), run, error) <
            0)
            return -1;
        if (run->outcome == OUTCOME_TIMEOUT && replayer->deadline &&
            clock_now() >= replayer->deadline)
            *run = (struct run){.is_void = true};
        examine(replayer, replayer->executor);
        again = adapt(replayer, error);
    } while (again > 0);
    if (again < 0)
        return -1;
    if (test.extras && test.extras->compares_fills &&
        (!run_failed(run) || run->outcome == OUTCOME_LEAK ||
         (run->outcome == OUTCOME_CRASH && replayer->fills_crashes)) &&
        (again = uninitialized_find(replayer, test, error)) != 0)
        return again;
    return run->outcome == OUTCOME_LEAK && replayer->faults.count
               ? trace_leaks(replayer, test, error)
               : replayer->faults.count != 0;
}

int question_shows(struct question question, struct test_case test, uint64_t variant,
                   const struct fault **fault, struct error *error)
{
    int count = question.ask(question.context, test, fault, error);

    for (; count > 0; count--, ++*fault)
        if ((*fault)->variant == variant)
            return 1;
    return count;
}

static int ask(void *context, struct test_case test, const struct fault **fault,
               struct error *error)
{
    struct replayer *replayer = context;

    if (replay(replayer, test, error) < 0)
        return -1;
    *fault = replayer->faults.items;
    return (int)replayer->faults.count;
}

struct question replay_question(struct replayer *replayer)
{
    return (struct question){ask, replayer};
}
