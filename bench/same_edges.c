/*
 * same_edges CORPUS PROGRAM [ARG]...
 *
 * Runs each input in a reused process and in a new one. Prints how many inputs there are, and for
 * how many they differ in a count that has never varied between new processes.
 */
#include <stdio.h>

#include "fuzzer/exec/input_files.h"
#include "fuzzer/exec/observations.h"

enum {
    /* Collisions in a salted hash table are rare, and it takes many runs to see one again. */
    MOST_REPEATS = 200
};

struct comparison {
    struct target *target;
    struct executor *executor;
    uint32_t differing;
    struct table unstable; /* counters */
};

static int run_case(struct comparison *comparison, struct test_case test, bool is_fresh,
                    struct buffer *counts, struct error *error)
{
    struct request request = {COMMAND_RUN, test, .fresh = is_fresh};
    struct run run;

    if (executor_run(comparison->executor, &request, &run, error) < 0)
        return -1;
    buffer_assign(counts, (struct bytes){executor_counts(comparison->executor),
                                         comparison->target->program.counter_blocks.count});
    return 0;
}

/* Runs it in new processes until the counter varies, and notes all that do. */
static int test_stability(struct comparison *comparison, struct test_case test,
                          const struct buffer *first, size_t counter, struct error *error)
{
    struct buffer again = {0};
    int status = 0;

    for (int left = MOST_REPEATS;
         left && status == 0 && table_get(&comparison->unstable, counter) == NONE; left--) {
        status = run_case(comparison, test, true, &again, error);
        for (size_t at = 0; status == 0 && at < again.size; at++)
            if (again.data[at] != first->data[at])
                table_add(&comparison->unstable, at);
    }
    buffer_free(&again);
    return status;
}

static int compare(void *context, const char *path, struct test_case test, struct error *error)
{
    struct comparison *comparison = context;
    struct buffer counts[3] = {0};
    int status = 0;

    /* The server answers from a fork when it makes a comparison of its own. It never makes two in
       a row once its first ones are spent, so one of the first two runs is a reused one. */
    for (size_t i = 0; i < COUNT_OF(counts) && status == 0; i++)
        status = run_case(comparison, test, i == 2, &counts[i], error);
    for (size_t at = 0; status == 0 && at < counts[0].size; at++) {
        uint8_t fresh = counts[2].data[at];

        if (counts[0].data[at] == fresh && counts[1].data[at] == fresh)
            continue;
        status = test_stability(comparison, test, &counts[2], at, error);
        if (status == 0 && table_get(&comparison->unstable, at) == NONE) {
            fprintf(stderr, "%s differs in counter %zu\n", path, at);
            comparison->differing++;
            break;
        }
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        buffer_free(&counts[i]);
    return status;
}

static int compare_all(struct comparison *comparison, const char *corpus, struct error *error)
{
    struct replay_loop loop = {compare, .context = comparison};
    struct input_files files = {0};
    struct run run;

    for (int spent = 0; spent < 64; spent++)
        if (executor_run_case(comparison->executor, (struct test_case){0}, &run, error) < 0)
            return -1;
    if (input_files_add(&files, corpus, error) < 0 || input_files_replay(&files, &loop, error) < 0)
        return -1;
    printf("%u %u\n", files.files.count, comparison->differing);
    input_files_free(&files);
    return 0;
}

int main(int argc, char **argv)
{
    struct target_options options = {.argv = argv + 2, .timeout_ms = 10 * DEFAULT_TIMEOUT_MS};
    struct error error = {"usage: same_edges CORPUS PROGRAM [ARG]..."};
    struct comparison comparison = {0};
    bool failed = argc < 3 || !(comparison.target = target_open(&options, &error)) ||
                  !(comparison.executor = executor_create(
                        comparison.target, (struct executor_plan){.role = ROLE_SEARCH}, &error)) ||
                  compare_all(&comparison, argv[1], &error) < 0;

    if (failed)
        fprintf(stderr, "%s\n", error.message);
    table_free(&comparison.unstable);
    executor_free(comparison.executor);
    target_close(comparison.target);
    return failed ? 2 : 0;
}
