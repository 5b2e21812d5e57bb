#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "fuzzer/triage/minimize.h"

/* Holds if the letters of the context stand in the candidate, in order. */
static int has_letters(void *context, struct bytes candidate, struct error *error)
{
    const char *wanted = context;

    (void)error;
    for (size_t i = 0; i < candidate.size && *wanted; i++)
        wanted += candidate.data[i] == (uint8_t)*wanted;
    return !*wanted;
}

TEST(only_what_matters_is_left)
{
    struct rng rng = {8};

    for (int round = 0; round < 200; round++) {
        struct minimizer minimizer = {has_letters, "gimlet", 0, UINT64_MAX};
        struct buffer input = {0};
        struct error error;

        for (const char *letter = "gimlet"; *letter; letter++) {
            for (uint32_t noise = rng_below(&rng, 100); noise; noise--)
                buffer_append_byte(&input, (uint8_t)rng_next(&rng));
            buffer_append_byte(&input, (uint8_t)*letter);
        }
        assert_int_equal(minimize(&minimizer, &input, &error), 0);
        assert_string_equal(buffer_text(&input), "gimlet");
        buffer_free(&input);
    }
}

TEST(a_spent_budget_leaves_an_input_that_still_does)
{
    struct minimizer minimizer = {has_letters, "ab", 0, 3};
    struct buffer input = {0};
    struct error error;

    buffer_printf(&input, "a%0100db", 0);
    assert_int_equal(minimize(&minimizer, &input, &error), 0);
    assert_int_equal(minimizer.tests_left, 0);
    assert_true(has_letters("ab", buffer_bytes(&input), &error));
    assert_true(input.size > 2);
    buffer_free(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_matters_is_left),
        cmocka_unit_test(a_spent_budget_leaves_an_input_that_still_does),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
