#include "fuzzer/exec/recording.h"

#include "fuzzer/exec/private.h"

struct recording_requests *executor_recording(struct executor *executor)
{
    return &executor->requests->recording;
}

struct bytes executor_value_log(const struct executor *executor)
{
    const struct recording_results *results = &executor->results->recording;

    return (struct bytes){results->log, MIN(word_load(&results->log_size), VALUE_LOG_LIMIT)};
}

struct cost executor_cost(const struct executor *executor)
{
    const struct results *results = executor->results;
    struct cost cost = {
        {[COST_BYTES] = results->recording.allocated, [COST_TIME] = results->recording.time},
        results->recording.stack_floor};

    array_each(module, &executor->target->program.modules)
        range_each(slot, module->slots)
            cost.of[COST_BRANCHES] += results->tallies[slot];
    return cost;
}

const uint32_t *executor_tallies(const struct executor *executor)
{
    return executor->results->tallies;
}

const char *executor_input_path(const struct executor *executor)
{
    return executor->requests->setup.input_path;
}
