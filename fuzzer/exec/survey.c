#include "fuzzer/exec/survey.h"

#include "fuzzer/exec/executor.h"

struct target *survey_open(const struct target_options *options, struct error *error)
{
    struct target *target = target_open(options, error);
    struct executor *executor =
        target ? executor_create(target, true, (struct arming){0}, error) : NULL;
    bool has_started = executor && executor_start(executor, error) == 0;

    executor_free(executor);
    if (has_started)
        return target;
    target_close(target);
    return NULL;
}
