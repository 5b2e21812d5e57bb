#include "fuzzer/triage/replay.h"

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
    examiner_free(replayer->examiner);
    fault_free(&replayer->fault);
    *replayer = (struct replayer){0};
}

int replay(struct replayer *replayer, struct test_case test, struct error *error)
{
    struct request request = {
        .command = COMMAND_RUN,
        .test = test,
        .time_limit = HANG_FACTOR * target_time_limit(replayer->target),
        .fresh = true,
        .check_leaks = !replayer->target->options.ignore_leaks,
    };

    if (executor_run(replayer->executor, &request, &replayer->run, error) < 0)
        return -1;
    if (!run_failed(&replayer->run))
        return 0;
    fault_examine(&replayer->fault, replayer->examiner, replayer->executor, &replayer->run);
    return 1;
}

static int ask(void *context, struct test_case test, const struct fault **fault,
               struct error *error)
{
    struct replayer *replayer = context;

    *fault = &replayer->fault;
    return replay(replayer, test, error);
}

struct question replay_question(struct replayer *replayer)
{
    return (struct question){ask, replayer};
}
