#include "fuzzer/findings/replay.h"

int replayer_open(struct replayer *replayer, struct target *target, struct error *error)
{
    *replayer = (struct replayer){
        .target = target,
        .executor = executor_create(target, false, (struct arming){0}, error),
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

int replay(struct replayer *replayer, struct bytes input, struct error *error)
{
    struct order order = {
        .command = COMMAND_RUN,
        .input = input,
        .time_limit = HANG_FACTOR * target_time_limit(replayer->target),
        .fresh = true,
        .check_leaks = !replayer->target->options.ignore_leaks,
    };

    if (executor_run(replayer->executor, &order, &replayer->run, error) < 0)
        return -1;
    if (!run_failed(&replayer->run))
        return 0;
    fault_examine(&replayer->fault, replayer->examiner, replayer->executor, &replayer->run);
    return 1;
}
