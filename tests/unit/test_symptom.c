#include "tests/unit/unit.h"

#include "ci/verdict.h"

struct seen {
    char *kind, *function, *file;
    uint32_t line;
    uint64_t code;
    char *input;
};

static struct symptom symptom_from(const struct seen *seen, struct spot *site)
{
    *site = (struct spot){seen->function, seen->file, seen->line};
    return (struct symptom){strcmp(seen->kind, "timeout") == 0 ? OUTCOME_TIMEOUT : OUTCOME_CRASH,
                            seen->kind,
                            seen->function,
                            .stack = {site, 1, 1},
                            .code = seen->code,
                            .test.input = {(uint8_t *)seen->input, strlen(seen->input)}};
}

/* The change renames old.c, and puts lines 10 to 14 in the place of 10 and 11. */
static bool persists(struct seen after, struct seen before)
{
    struct hunk hunk = {{10, 2}, {10, 5}};
    struct changed_file file = {"new.c", "old.c", .hunks = {&hunk, 1, 1}};
    struct change change = {.files = {&file, 1, 1}};
    struct spot now, then;
    struct symptom later = symptom_from(&after, &now), earlier = symptom_from(&before, &then);

    return symptom_persists(&later, &earlier, &change);
}

TEST(an_unchanged_line_is_followed_through_the_diff)
{
    struct seen after = {"SEGV", "f", "new.c", 23, 1, "a"};

    assert_true(persists(after, (struct seen){"SEGV", "f", "old.c", 20, 1, "b"}));
    assert_false(persists(after, (struct seen){"SEGV", "f", "old.c", 23, 1, "b"}));
    assert_false(persists(after, (struct seen){"SEGV", "f", "other/old.c", 20, 1, "b"}));
    assert_false(persists(after, (struct seen){"abort", "f", "old.c", 20, 1, "b"}));
}

TEST(one_input_may_fault_on_another_line_or_under_another_name)
{
    struct seen after = {"SEGV", "f", "new.c", 23, 1, "a"};

    assert_true(persists(after, (struct seen){"SEGV", "f", "old.c", 25, 2, "a"}));
    assert_true(persists(after, (struct seen){"heap-buffer-overflow", "f", "old.c", 20, 1, "a"}));
    assert_false(persists(after, (struct seen){"SEGV", "g", "old.c", 45, 2, "a"}));
}

TEST(a_rewritten_line_needs_the_same_code_or_the_same_input)
{
    struct seen after = {"SEGV", "f", "new.c", 12, 1, "a"};

    assert_true(persists(after, (struct seen){"SEGV", "f", "old.c", 11, 2, "a"}));
    assert_true(persists(after, (struct seen){"SEGV", "f", "moved.c", 70, 1, "b"}));
    assert_false(persists(after, (struct seen){"SEGV", "f", "old.c", 11, 2, "b"}));
    assert_false(persists(after, (struct seen){"SEGV", "f", "old.c", 20, 2, "a"}));
}

TEST(a_hang_is_known_by_its_function)
{
    struct seen after = {"timeout", "f", "new.c", 12, 1, "a"};

    assert_true(persists(after, (struct seen){"timeout", "f", "old.c", 30, 2, "b"}));
    assert_false(persists(after, (struct seen){"timeout", "g", "old.c", 11, 1, "b"}));
}

TEST(fail_on_narrows_standings_and_faults_apart)
{
    assert_true(fail_on_counts(0, STANDING_NEWLY_REACHABLE, OUTCOME_LEAK));
    assert_false(fail_on_counts(0, STANDING_EXISTING, OUTCOME_CRASH));
    assert_false(fail_on_counts(FAIL_ON_NONE, STANDING_NEW, OUTCOME_CRASH));
    assert_false(fail_on_counts(FAIL_ON_CRASH, STANDING_NEW, OUTCOME_TIMEOUT));
    assert_true(fail_on_counts(FAIL_ON_CRASH, STANDING_NEW, OUTCOME_EXIT));
    assert_false(
        fail_on_counts(FAIL_ON_HANG | 1 << STANDING_EXISTING, STANDING_NEW, OUTCOME_TIMEOUT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unchanged_line_is_followed_through_the_diff),
        cmocka_unit_test(one_input_may_fault_on_another_line_or_under_another_name),
        cmocka_unit_test(a_rewritten_line_needs_the_same_code_or_the_same_input),
        cmocka_unit_test(a_hang_is_known_by_its_function),
        cmocka_unit_test(fail_on_narrows_standings_and_faults_apart),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
