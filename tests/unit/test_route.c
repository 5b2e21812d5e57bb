#include "tests/unit/unit.h"

#include "ci/route.h"
#include "ci/verdict.h"

/* The change renames old.c, and puts lines 10 to 14 in the place of 10 and 11. */
static struct hunk hunk = {{10, 2}, {10, 5}};
static struct changed_file file = {"new.c", "old.c", .hunks = {&hunk, 1, 1}};
static const struct change change = {.files = {&file, 1, 1}};

#define SPOTS(...)                                                                                 \
    (struct spot[])                                                                                \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }
#define SYMPTOM(name, hash, ...)                                                                   \
    (&(struct symptom){strcmp(name, "timeout") == 0 ? OUTCOME_TIMEOUT : OUTCOME_CRASH, name,       \
                       (SPOTS(__VA_ARGS__))->function,                                             \
                       .stack = {SPOTS(__VA_ARGS__), COUNT_OF((SPOTS(__VA_ARGS__))), 0},           \
                       .code = hash})

TEST(an_unchanged_line_is_followed_through_the_diff)
{
    const struct symptom *after = SYMPTOM("SEGV", 1, {"f", "new.c", 23});

    assert_true(same_route(after, SYMPTOM("SEGV", 1, {"f", "old.c", 20}), &change));
    assert_false(same_route(after, SYMPTOM("SEGV", 1, {"f", "old.c", 23}), &change));
    assert_false(same_route(after, SYMPTOM("SEGV", 1, {"f", "other/old.c", 20}), &change));
    assert_false(same_route(after, SYMPTOM("abort", 1, {"f", "old.c", 20}), &change));
}

TEST(a_new_caller_is_another_route)
{
    const struct symptom *before = SYMPTOM("SEGV", 1, {"copy", "old.c", 5}, {"f", "old.c", 20});

    assert_false(
        same_route(SYMPTOM("SEGV", 1, {"copy", "new.c", 5}, {"g", "new.c", 12}), before, &change));
    assert_true(
        same_route(SYMPTOM("SEGV", 1, {"copy", "new.c", 5}, {"f", "new.c", 23}, {"f", "new.c", 23}),
                   before, &change));
}

TEST(a_moved_line_keeps_its_route_and_a_copied_one_does_not)
{
    const struct symptom *after = SYMPTOM("SEGV", 1, {"part", "new.c", 11}, {"f", "new.c", 14});

    assert_true(same_route(after, SYMPTOM("SEGV", 1, {"f", "old.c", 11}), &change));
    assert_false(same_route(after, SYMPTOM("SEGV", 2, {"f", "old.c", 11}), &change));
    assert_false(same_route(after, SYMPTOM("SEGV", 1, {"f", "old.c", 30}), &change));
}

TEST(one_input_may_fault_under_another_name_but_not_on_another_line)
{
    const struct symptom *after = SYMPTOM("SEGV", 1, {"f", "new.c", 23});

    assert_true(
        same_failure(after, SYMPTOM("heap-buffer-overflow", 1, {"f", "old.c", 20}), &change));
    assert_false(same_failure(after, SYMPTOM("SEGV", 2, {"f", "old.c", 25}), &change));
    assert_true(same_failure(SYMPTOM("SEGV", 1, {"renamed", "new.c", 12}),
                             SYMPTOM("SEGV", 2, {"f", "old.c", 11}), &change));
}

static struct symptom *leak(struct symptom *symptom)
{
    symptom->outcome = OUTCOME_LEAK;
    return symptom;
}

TEST(an_edit_may_hand_a_fault_to_an_old_helper_or_take_it_from_one)
{
    struct symptom *in_helper = SYMPTOM("x", 1, {"copy", "util.c", 5}, {"f", "old.c", 11});
    struct symptom *in_other = SYMPTOM("x", 2, {"dup", "util.c", 9}, {"f", "new.c", 12});

    assert_true(same_failure(SYMPTOM("x", 3, {"f", "new.c", 12}), in_helper, &change));
    assert_true(same_failure(in_other, SYMPTOM("x", 3, {"f", "old.c", 11}), &change));
    assert_false(same_failure(in_other, SYMPTOM("x", 3, {"f", "old.c", 20}), &change));
    assert_false(same_failure(in_other, in_helper, &change));
    assert_true(same_failure(leak(in_other), leak(in_helper), &change));
}

TEST(a_hang_is_known_by_its_function)
{
    const struct symptom *after = SYMPTOM("timeout", 1, {"f", "new.c", 12});

    assert_true(same_route(after, SYMPTOM("timeout", 2, {"f", "old.c", 30}), &change));
    assert_false(same_route(after, SYMPTOM("timeout", 1, {"g", "old.c", 11}), &change));
}

static bool counts(unsigned fail_on, enum standing standing, enum outcome outcome)
{
    return fail_on_counts(fail_on, standing, &(struct symptom){outcome, .kind = ""});
}

TEST(fail_on_narrows_standings_and_faults_apart)
{
    assert_true(counts(FAIL_ON_BEHAVIOR, STANDING_NEW, OUTCOME_CRASH));
    assert_true(counts(0, STANDING_NEWLY_REACHABLE, OUTCOME_LEAK));
    assert_false(counts(0, STANDING_EXISTING, OUTCOME_CRASH));
    assert_false(counts(FAIL_ON_NONE, STANDING_NEW, OUTCOME_CRASH));
    assert_false(counts(FAIL_ON_CRASH, STANDING_NEW, OUTCOME_TIMEOUT));
    assert_true(counts(FAIL_ON_CRASH, STANDING_NEW, OUTCOME_EXIT));
    assert_false(counts(FAIL_ON_HANG | 1 << STANDING_EXISTING, STANDING_NEW, OUTCOME_TIMEOUT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_line_is_followed_through_the_diff),
        cmocka_unit_test(a_new_caller_is_another_route),
        cmocka_unit_test(a_moved_line_keeps_its_route_and_a_copied_one_does_not),
        cmocka_unit_test(one_input_may_fault_under_another_name_but_not_on_another_line),
        cmocka_unit_test(an_edit_may_hand_a_fault_to_an_old_helper_or_take_it_from_one),
        cmocka_unit_test(a_hang_is_known_by_its_function),
        cmocka_unit_test(fail_on_narrows_standings_and_faults_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
