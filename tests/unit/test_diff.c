#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/base/text.h"
#include "patchmap/diff/diff_apply.h"

static const char sample[] =
    "Subject: --- not a diff\n---\n x.c | 2\n"
    "diff --git \"a/\\303\\274 \\\"x\\\".c\" \"b/\\303\\274 \\\"x\\\".c\"\n"
    "--- \"a/\\303\\274 \\\"x\\\".c\"\n+++ \"b/\\303\\274 \\\"x\\\".c\"\n"
    "@@ -2,3 +2,3 @@ f\n one\n--- two\n+++ three\n\n"
    "\\ No newline at end of file\n"
    "--- old/a b.c 2020-01-01 10:00:00 +0000\n+++ new/a b.c\t2020\n"
    "@@ -4,0 +5 @@\n+five\n-- \n2.39\n";

TEST(names_and_lines_are_read_from_a_mail)
{
    struct change change = {.root = "/nonexistent"};
    struct diff diff = {0};
    struct error error;

    assert_int_equal(diff_parse(&diff, text_bytes(sample), &error), 0);
    assert_int_equal(diff.files.count, 2);
    assert_string_equal(diff.files.items[0].new_name, "ü \"x\".c");
    assert_string_equal(diff.files.items[1].old_name, "old/a b.c");
    diff_apply(&diff, change.root, &change);
    assert_string_equal(change.files.items[0].path, "a b.c");
    assert_string_equal(buffer_text(&change.files.items[0].new_text), "\n\n\n\nfive\n");
    assert_string_equal(buffer_text(&change.files.items[1].old_text), "\none\n-- two\n\n");
    change.root = NULL;
    change_free(memory_copy(&change, sizeof change));
    diff_free(&diff);
}

static void is_refused(const char *text, const char *message)
{
    struct diff diff = {0};
    struct error error;

    assert_int_equal(diff_parse(&diff, text_bytes(text), &error), -1);
    assert_contains(error.message, message);
    diff_free(&diff);
}

TEST(errors_name_the_line_and_the_cause)
{
    is_refused("--- a\n+++ b\n@@ -1 +99999999999 @@\n", "line 3: expected '@@ -LINE");
    is_refused("--- a\n+++ b\n@@ -1,2 +1,2 @@\n x\n+y\n+z\n", "line 6: the hunk from line 3");
    is_refused("--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n+z\n@@ -5 +5 @@\n-a\n", "line 7: this hunk");
    is_refused("diff --cc x.c\n", "combined diff");
    is_refused("*** a\n--- b\n", "not a unified diff");
}

TEST(a_damaged_diff_is_read_or_refused)
{
    struct rng rng = {2};

    for (int round = 0; round < 20000; round++) {
        struct change *change = memory_zeroed(1, sizeof *change);
        struct buffer text = {0};
        struct diff diff = {0};
        struct error error;

        buffer_append(&text, sample, 1 + rng_below(&rng, sizeof sample - 1));
        for (int i = 0; i < 3; i++)
            text.data[rng_below(&rng, (uint32_t)text.size)] =
                (uint8_t)sample[rng_below(&rng, sizeof sample)];
        lines_normalise(&text);
        change->root = string_copy("/nonexistent");
        if (diff_parse(&diff, buffer_bytes(&text), &error) < 0)
            assert_non_null(strchr(error.message, '\n'));
        else
            diff_apply(&diff, change->root, change);
        change_free(change);
        diff_free(&diff);
        buffer_free(&text);
    }
}

TEST(a_line_that_no_hunk_adds_maps_to_its_old_self)
{
    struct rng rng = {3};

    for (int round = 0; round < 2000; round++) {
        struct buffer old = {0}, new = {0};
        line_array before = {0}, after = {0};
        hunk_array hunks = {0};

        for (int i = 0; i < 30; i++) {
            if (!rng_one_in(&rng, 4))
                buffer_printf(&old, "%d\n", i);
            if (!rng_one_in(&rng, 4))
                buffer_printf(&new, "%d\n", i);
        }
        lines_split(buffer_bytes(&old), &before);
        lines_split(buffer_bytes(&new), &after);
        hunks_between(buffer_bytes(&old), buffer_bytes(&new), &hunks);
        for (uint32_t line = 1; line <= after.count; line++)
            assert_true(hunks_add_line(&hunks, line) ||
                        lines_equal(after.items[line - 1],
                                    before.items[hunks_old_lines(&hunks, line).first - 1]));
        array_free(&hunks);
        array_free(&before);
        array_free(&after);
        buffer_free(&old);
        buffer_free(&new);
    }
}

TEST(a_patch_map_keeps_any_names_and_is_refused_if_cut_short)
{
    struct saved_patch saved = {0}, loaded = {0};
    struct buffer text = {0}, again = {0};
    struct error error;

    array_push(&saved.marks, {intern_text(&saved.strings, "a b/%41\n\xff.c"),
                              intern_text(&saved.strings, "operator new"), UINT64_MAX, 7, 0xfeed});
    saved_patch_write(&saved, &text);
    assert_string_equal(buffer_text(&text),
                        "gimlet patch map 1\n"
                        "a%20b/%2541%0a%ff.c operator%20new 7 0000feed ffffffffffffffff\nend\n");
    assert_int_equal(saved_patch_parse(&loaded, buffer_bytes(&text), &error), 0);
    saved_patch_write(&loaded, &again);
    assert_string_equal(buffer_text(&again), buffer_text(&text));
    for (size_t size = 0; size < text.size - 1; size++)
        assert_int_equal(saved_patch_parse(&loaded, (struct bytes){text.data, size}, &error), -1);
    saved_patch_free(&saved);
    saved_patch_free(&loaded);
    buffer_free(&text);
    buffer_free(&again);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_lines_are_read_from_a_mail),
        cmocka_unit_test(errors_name_the_line_and_the_cause),
        cmocka_unit_test(a_damaged_diff_is_read_or_refused),
        cmocka_unit_test(a_line_that_no_hunk_adds_maps_to_its_old_self),
        cmocka_unit_test(a_patch_map_keeps_any_names_and_is_refused_if_cut_short),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
