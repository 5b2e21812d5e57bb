#include "fuzzer/findings/minimize.h"

static bool has_budget(const struct minimizer *minimizer)
{
    return minimizer->tests_left && (!minimizer->deadline || clock_now() < minimizer->deadline);
}

/* Goes from the end, where removing a piece does not move the bytes that matter. */
static int remove_pieces(struct minimizer *minimizer, struct buffer *input, size_t piece,
                         struct error *error)
{
    /* Short pieces are tried at every offset, since a pair or a field may lie at any. */
    size_t step = piece <= 4 ? 1 : piece;
    struct buffer candidate = {0};
    int verdict = 0;

    for (size_t end = input->size; end >= piece && verdict >= 0 && has_budget(minimizer);) {
        buffer_assign(&candidate, (struct bytes){input->data, end - piece});
        buffer_append(&candidate, input->data + end, input->size - end);
        minimizer->tests_left--;
        verdict = minimizer->test(minimizer->context, buffer_bytes(&candidate), error);
        if (verdict > 0)
            buffer_assign(input, buffer_bytes(&candidate));
        end -= verdict > 0 ? piece : step;
    }
    buffer_free(&candidate);
    return verdict < 0 ? -1 : 0;
}

int minimize(struct minimizer *minimizer, struct buffer *input, struct error *error)
{
    for (size_t before = SIZE_MAX; input->size < before && has_budget(minimizer);) {
        before = input->size;
        for (size_t piece = (before + 1) / 2; piece;
             piece = piece > 4 ? (piece + 1) / 2 : piece - 1)
            if (remove_pieces(minimizer, input, piece, error) < 0)
                return -1;
    }
    return 0;
}

struct failure_test {
    struct minimizer minimizer;
    struct executor *executor;
    struct examiner *examiner;
    struct fault fault;
    uint64_t variant;
};

static int fails(struct failure_test *test, struct bytes input, struct error *error)
{
    struct order order = {
        .command = COMMAND_RUN, .input = input, .fresh = true, .check_leaks = true};
    struct run run;

    if (executor_run(test->executor, &order, &run, error) < 0)
        return -1;
    if (run_failed(&run))
        fault_examine(&test->fault, test->examiner, test->executor, &run);
    return run_failed(&run);
}

static int fails_alike(void *context, struct bytes candidate, struct error *error)
{
    struct failure_test *test = context;
    int failed = fails(test, candidate, error);

    return failed > 0 ? test->fault.variant == test->variant : failed;
}

int minimize_failure(struct executor *executor, struct examiner *examiner, struct buffer *input,
                     uint64_t time_allowed, struct error *error)
{
    struct failure_test test = {
        .minimizer = {fails_alike, &test, clock_now() + time_allowed, UINT64_MAX},
        .executor = executor,
        .examiner = examiner,
    };
    int status = fails(&test, buffer_bytes(input), error);

    test.variant = test.fault.variant;
    if (status > 0)
        status = minimize(&test.minimizer, input, error);
    fault_free(&test.fault);
    return status;
}
