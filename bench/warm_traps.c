/*
 * warm-traps RUNS INPUT PROGRAM [ARG]...
 *
 * Runs an input that many times under traps, as a campaign runs a mutant that shows nothing new.
 * Prints the CPU seconds that those runs took, in all processes.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/cpu_time.h"
#include "common/base/file.h"
#include "fuzzer/exec/observations.h"

static int mark_seen(struct pool *pool, struct executor *executor, struct bytes input,
                     struct error *error)
{
    index_array features = {0};
    struct run run;

    if (executor_run_case(executor, (struct test_case){input, NULL}, &run, error) < 0)
        return -1;
    executor_features(executor, &features);
    array_each(feature, &features)
        pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)] = UINT8_MAX;
    array_free(&features);
    return 0;
}

/* The edits are all empty. */
static int repeat(struct executor *executor, struct bytes input, uint32_t runs, struct error *error)
{
    const struct request request = {COMMAND_EDIT, {input, NULL}, .runs = runs};
    struct run run;

    if (executor_run(executor, &request, &run, error) < 0)
        return -1;
    return run.outcome == OUTCOME_DONE ? 0 : error_set(error, "a run failed or showed news");
}

int main(int argc, char **argv)
{
    const uint32_t warming_runs = 300;
    struct buffer input = {0};
    struct executor *executor = NULL;
    struct target *target = NULL;
    struct shared_memory pool = {0};
    struct error error;

    if (argc < 4)
        return fputs("usage: see the top of bench/warm_traps.c\n", stderr), 2;

    const struct target_options options = {
        .argv = argv + 3, .timeout_ms = DEFAULT_TIMEOUT_MS, .trace = TRACE_TRAPS};
    uint32_t runs = MIN((uint32_t)strtoul(argv[1], NULL, 10), (uint32_t)EDIT_LIMIT);
    bool failed =
        file_read(argv[2], INPUT_LIMIT, &input, &error) < 0 ||
        !(target = target_open(&options, &error)) || pool_create(&pool, &error) < 0 ||
        !(executor = executor_create(target, (struct executor_plan){.pool = &pool}, &error)) ||
        mark_seen(pool.data, executor, buffer_bytes(&input), &error) < 0 ||
        repeat(executor, buffer_bytes(&input), warming_runs, &error) < 0;
    double before = tree_seconds(getpid());

    if (!failed && repeat(executor, buffer_bytes(&input), runs, &error) == 0)
        printf("%.3f\n", tree_seconds(getpid()) - before);
    else
        failed = fprintf(stderr, "%s\n", error.message);
    executor_free(executor);
    target_close(target);
    shared_memory_free(&pool);
    buffer_free(&input);
    return failed ? 2 : 0;
}
