#include "fuzzer/triage/minimize.h"

#include <string.h>

#include "fuzzer/exec/allowed_options.h"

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
    int holds = 0;

    for (size_t end = input->size; end >= piece && holds >= 0 && has_budget(minimizer);) {
        buffer_assign(&candidate, (struct bytes){input->data, end - piece});
        buffer_append(&candidate, input->data + end, input->size - end);
        minimizer->tests_left--;
        holds = minimizer->test(minimizer->context, buffer_bytes(&candidate), error);
        if (holds > 0)
            buffer_assign(input, buffer_bytes(&candidate));
        end -= holds > 0 ? piece : step;
    }
    buffer_free(&candidate);
    return holds < 0 ? -1 : 0;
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

struct fault_test {
    struct question question;
    uint64_t variant;
    const struct extras *extras;
};

static int fails_alike(void *context, struct bytes candidate, struct error *error)
{
    const struct fault_test *test = context;
    const struct fault *fault;

    return question_shows(test->question, (struct test_case){candidate, test->extras},
                          test->variant, &fault, error);
}

static int remove_options(struct fault_test context, const allowed_option_array *allowed,
                          struct choice choice, struct owned_case *test, struct error *error)
{
    for (uint32_t at = 0; at < choice.count;) {
        struct extras extras = test->extras;
        struct choice fewer = choice;

        memmove(fewer.items + at, fewer.items + at + 1, (--fewer.count - at) * sizeof *fewer.items);
        choice_write(&fewer, allowed, &extras);
        context.extras = &extras;

        int holds = fails_alike(&context, buffer_bytes(&test->input), error);

        if (holds < 0)
            return -1;
        if (holds) {
            test->extras = extras;
            choice = fewer;
        } else {
            at++;
        }
    }
    return 0;
}

int minimize_options(struct question question, uint64_t variant, const string_array *texts,
                     struct owned_case *test, struct error *error)
{
    struct fault_test context = {question, variant, NULL};
    allowed_option_array allowed = {0};
    struct choice choice;
    int status = allowed_options_parse(&allowed, texts, error);

    if (status == 0 && choice_read(&choice, &allowed, &test->extras))
        status = remove_options(context, &allowed, choice, test, error);
    allowed_options_free(&allowed);
    return status;
}

int minimize_case(struct question question, uint64_t variant, struct owned_case *test,
                  struct minimizer budget, struct error *error)
{
    struct fault_test context = {question, variant, &test->extras};

    budget.test = fails_alike;
    budget.context = &context;
    return minimize(&budget, &test->input, error);
}
