#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/formats/formula_text.h"
#include "miner/prune.h"

enum {
    WIDTH = 6,
    POINTS = 60,
};

static const struct scope scope = {WIDTH, {"a", "b", "c", "d", "e", "f"}, {0}};

struct sample {
    uint8_t types[WIDTH];
    uint64_t points[POINTS][WIDTH];
};

static int64_t between(struct rng *rng, int32_t least, int32_t most)
{
    return least + (int64_t)rng_below(rng, (uint32_t)(most - least + 1));
}

static void fill_with_noise(struct sample *sample, struct rng *rng)
{
    *sample = (struct sample){0};
    for (size_t i = 0; i < POINTS; i++)
        for (size_t j = 0; j < WIDTH; j++)
            sample->points[i][j] = (uint64_t)between(rng, -100000, 100000);
}

static formula_array propose_for(const struct sample *sample, bool backwards)
{
    formula_array formulas = {0};
    struct summary summary;

    summary_init(&summary, sample->types, WIDTH);
    for (size_t i = 0; i < POINTS; i++)
        summary_add(&summary, sample->points[backwards ? POINTS - 1 - i : i]);
    propose_formulas(&summary, POINTS, &formulas);
    summary_free(&summary);
    return formulas;
}

/* Each on a line of its own. Frees them. */
static char *as_text(formula_array formulas)
{
    struct buffer text = {0};

    buffer_append_byte(&text, '\n');
    array_each(formula, &formulas) {
        formula_write(formula, &scope, &text);
        buffer_append_byte(&text, '\n');
    }
    array_free(&formulas);
    return (char *)text.data;
}

static void assert_proposes(const struct sample *sample, char *expected)
{
    char *text = as_text(propose_for(sample, false)), *line = string_format("\n%s\n", expected);

    assert_contains(text, line);
    free(line);
    free(text);
    free(expected);
}

TEST(planted_linear_relations_are_found_among_noise)
{
    struct rng rng = {1};
    struct sample sample;

    for (int round = 0; round < 300; round++) {
        long slope = between(&rng, 2, 900), offset = between(&rng, 1, 1 << 30);
        long first = between(&rng, 2, 30), second = between(&rng, 2, 30);

        fill_with_noise(&sample, &rng);
        for (size_t i = 0; i < POINTS; i++) {
            uint64_t *point = sample.points[i];

            point[3] = (uint64_t)-slope * point[0] + (uint64_t)offset;
            point[5] = (uint64_t)first * point[1] + (uint64_t)second * point[4] - (uint64_t)offset;
        }
        assert_proposes(&sample, string_format("d == %ld * a + %ld", -slope, offset));
        assert_proposes(&sample,
                        string_format("f == %ld * b + %ld * e - %ld", first, second, offset));
    }
}

TEST(planted_products_orderings_and_sets_are_found_among_noise)
{
    struct rng rng = {2};
    struct sample sample;

    for (int round = 0; round < 300; round++) {
        long factor = between(&rng, 2, 5000), low = between(&rng, -999, 999);

        fill_with_noise(&sample, &rng);
        for (size_t i = 0; i < POINTS; i++) {
            uint64_t *point = sample.points[i];

            point[1] = point[0] * point[0];
            point[2] = point[0] * point[2];
            point[3] = point[0] + i % 7;
            point[4] *= (uint64_t)factor;
            point[5] = (uint64_t)low + i % 3 * 10;
        }
        assert_proposes(&sample, string_copy("b == a * a"));
        assert_proposes(&sample, string_copy("c % a == 0"));
        assert_proposes(&sample, string_copy("a <= d"));
        assert_proposes(&sample, string_format("e %% %ld == 0", factor));
        assert_proposes(&sample, string_format("f is %ld or %ld or %ld", low, low + 10, low + 20));
    }
}

TEST(noise_yields_no_relation)
{
    struct rng rng = {3};
    struct sample sample;

    for (int round = 0; round < 300; round++) {
        fill_with_noise(&sample, &rng);

        formula_array formulas = propose_for(&sample, false);

        assert_true(formulas.count >= 2 * WIDTH);
        array_each(formula, &formulas)
            assert_int_equal(formula->kind, FORMULA_BOUND);
        array_free(&formulas);
    }
}

static void fill_with_extremes(struct sample *sample, struct rng *rng)
{
    static const uint64_t bases[] = {0, 8, INT64_MAX, UINT64_MAX - 8, UINT64_C(1) << 32};

    for (size_t j = 0; j < WIDTH; j++) {
        uint64_t base = bases[rng_below(rng, COUNT_OF(bases))];
        uint32_t spread = 1 + rng_below(rng, 9), source = rng_below(rng, WIDTH);

        sample->types[j] = (uint8_t)rng_below(rng, 2);
        for (size_t i = 0; i < POINTS; i++)
            sample->points[i][j] =
                base + (source < j ? spread * sample->points[i][source] : rng_below(rng, spread));
    }
}

TEST(what_is_proposed_holds_even_where_values_wrap)
{
    struct rng rng = {4};
    struct sample sample;

    for (int round = 0; round < 1000; round++) {
        fill_with_extremes(&sample, &rng);

        formula_array formulas = propose_for(&sample, false);

        assert_true(formulas.count >= WIDTH);
        array_each(formula, &formulas)
            for (size_t i = 0; i < POINTS; i++)
                assert_true(formula_holds(formula, sample.points[i]));
        array_free(&formulas);
    }
}

TEST(the_order_of_observations_does_not_matter)
{
    struct rng rng = {5};
    struct sample sample;

    for (int round = 0; round < 100; round++) {
        fill_with_noise(&sample, &rng);
        for (size_t i = 0; i < POINTS; i++) {
            sample.points[i][2] = 3 * sample.points[i][0] - sample.points[i][1];
            sample.points[i][4] = rng_below(&rng, 3);
        }

        char *forwards = as_text(propose_for(&sample, false));
        char *backwards = as_text(propose_for(&sample, true));

        assert_string_equal(forwards, backwards);
        free(forwards);
        free(backwards);
    }
}

TEST(pruning_keeps_just_what_can_fail_between_related_values)
{
    static const char *const lines[][6] = {
        {"a", "<=", "255"},
        {"a", "<=", "254"},
        {"a", "<", "b"},
        {"a", "<", "c"},
        {"a", "<", "d"},
        {"b", "!=", "0"},
        {"b", "%", "4", "==", "0"},
        {"b", "%", "16", "==", "0"},
        {"e", "is", "0", "or", "1"},
        {"f", "<=", "a"},
        {"f", "<", "a"},
    };
    struct value_facts facts[WIDTH] = {
        {0, 255, 1, 1, .family = 1},    {256, 999, 8, 2, .family = 1}, {0, 999, 1, 4, .family = 2},
        {0, 999, 1, 8, .family = NONE}, {0, 1, 1, 16, .family = NONE}, {0, 999, 1, 32, .family = 1},
    };
    formula_array formulas = {0};
    struct formula formula;

    for (size_t i = 0; i < WIDTH; i++)
        memset(facts[i].signs, SIGN_ANY, sizeof facts[i].signs);
    facts[5].signs[0] = SIGN_LESS | SIGN_EQUAL;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        assert_true(formula_parse((char *const *)lines[i], &scope, &formula));
        array_push(&formulas, formula);
    }
    assert_int_equal(prune_unrelated(&formulas, facts, true), 1);
    assert_int_equal(prune_proved(&formulas, facts), 6);
    assert_int_equal(prune_unrelated(&formulas, facts, false), 1);

    char *text = as_text(formulas);

    assert_string_equal(text, "\na <= 254\nb % 16 == 0\nf < a\n");
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_linear_relations_are_found_among_noise),
        cmocka_unit_test(planted_products_orderings_and_sets_are_found_among_noise),
        cmocka_unit_test(noise_yields_no_relation),
        cmocka_unit_test(what_is_proposed_holds_even_where_values_wrap),
        cmocka_unit_test(the_order_of_observations_does_not_matter),
        cmocka_unit_test(pruning_keeps_just_what_can_fail_between_related_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
