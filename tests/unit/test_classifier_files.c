/* The text that users write for the classifier: rules, labels and overrides. */
#include "tests/unit/unit.h"

#include "classifier/overrides.h"
#include "classifier/train/labels.h"
#include "common/base/rng.h"
#include "common/base/text.h"

enum format {
    RULES,
    LABELS,
    OVERRIDES,
    FORMATS,
};

static int parse(enum format format, struct bytes text, struct error *error)
{
    struct overrides overrides = {0};
    struct labels labels = {0};
    struct rules rules = {0};
    int status = format == RULES    ? rules_parse(&rules, text, "f", error)
                 : format == LABELS ? labels_parse(&labels, text, "f", error)
                                    : overrides_parse(&overrides, text, "f", error);

    overrides_free(&overrides);
    labels_free(&labels);
    rules_free(&rules);
    return status;
}

static void is_refused(enum format format, const char *text, const char *message)
{
    struct error error;

    assert_int_equal(parse(format, text_bytes(text), &error), -1);
    assert_contains(error.message, message);
}

TEST(the_first_rule_decides_and_words_gather_classes)
{
    struct rules rules = {0};
    struct error error;

    assert_int_equal(
        rules_parse(&rules,
                    text_bytes("format 1\r\nword plain terror\nword error .*error | bad\n"
                               " word\tfatal  fatalerror \nunsure a=1\nnormal b=1\n"
                               "error b= | a= \\s\nheuristic c=1"),
                    "f", &error),
        0);
    assert_int_equal(rules_word(&rules, "terror"), 0);
    assert_int_equal(rules_word(&rules, "fatalerror"), CLASS(ERROR) | CLASS(FATAL));
    assert_int_equal(rules_word(&rules, "badge"), NONE);
    assert_int_equal(rules_label(&rules, " a=1 b=2 "), LABEL_UNKNOWN);
    assert_int_equal(rules_label(&rules, " b=1 "), LABEL_NORMAL);
    assert_int_equal(rules_label(&rules, " b=2 "), LABEL_ERROR);
    assert_int_equal(rules_label(&rules, " c=1 "), LABEL_UNKNOWN);
    assert_int_equal(rules_guess(&rules, " c=1 "), LABEL_ERROR);
    assert_int_equal(rules_guess(&rules, " b=2 "), LABEL_NORMAL);
    rules_free(&rules);
}

TEST(label_columns_may_come_in_any_order_and_dress)
{
    struct labels labels = {0};
    struct error error;

    assert_int_equal(
        labels_parse(&labels,
                     text_bytes("# mine\nLabel\tnote\t\"Path\"\t line \tkind\r\n\t\t\r\n"
                                "1\t\t\"a b.c\"\t 12\tElse\r\n?\tx\tc.c\t3"),
                     "f", &error),
        0);
    assert_int_equal(labels.places.count, 2);
    assert_string_equal(labels.places.items[0].path, "a b.c");
    assert_int_equal(labels.places.items[0].line, 12);
    assert_int_equal(labels.places.items[0].kind, BRANCH_ELSE);
    assert_int_equal(labels.places.items[0].label, LABEL_ERROR);
    assert_int_equal(labels.places.items[1].kind, NONE);
    assert_int_equal(labels.places.items[1].label, LABEL_UNKNOWN);
    labels_free(&labels);
}

TEST(an_override_names_whole_parts_of_a_path)
{
    struct overrides overrides = {0};
    struct error error;

    assert_int_equal(overrides_parse(&overrides,
                                     text_bytes("error src/a b.c:7\nnormal Reader::next()"), "f",
                                     &error),
                     0);
    assert_int_equal(overrides.entries.items[0].line, 7);
    assert_true(override_names_file(&overrides.entries.items[0], "/x/src/a b.c"));
    assert_false(override_names_file(&overrides.entries.items[0], "/x/mysrc/a b.c"));
    assert_string_equal(overrides.entries.items[1].name, "next");
    overrides_free(&overrides);
}

TEST(errors_name_the_line_and_the_cause)
{
    is_refused(RULES, "\nmaybe x", "f:2: 'maybe' starts no rule");
    is_refused(RULES, "word nasty x", "'nasty' is no class of words");
    is_refused(RULES, "word error", "needs a pattern");
    is_refused(LABELS, "", "f is empty");
    is_refused(LABELS, "path,line,label", "no column named path");
    is_refused(LABELS, "path\tline\tlabel\na.c\t1.5\t1", "f:2: '1.5' is no line number");
    is_refused(LABELS, "path\tline\tlabel\na.c\t1\tyes", "'yes' is no label");
    is_refused(OVERRIDES, "error a.c:x", "'x' is no line number");
    is_refused(OVERRIDES, "error", "the place is missing");
    for (enum format format = 0; format < FORMATS; format++)
        is_refused(format, "format 2\n", "f:1: this Gimlet reads format 1, not 2");
}

TEST(any_text_is_read_or_refused_with_a_place)
{
    static const char *const pieces[] = {
        "error ", "normal ", "word ", "path\tline\tlabel\tline_sha\n",
        "\t",     "\n",      "\r",    " ",
        "1",      "?",       "\"",    ":",
        "(",      ")",       "./",    "#"};
    struct rng rng = {6};

    for (int round = 0; round < 20000; round++) {
        struct buffer text = {0};
        struct error error;

        for (uint32_t left = rng_below(&rng, 12); left; left--)
            buffer_append_text(&text, pieces[rng_below(&rng, COUNT_OF(pieces))]);
        if (parse(round % FORMATS, buffer_bytes(&text), &error) < 0)
            assert_true(text_starts_with(error.message, "f:") ||
                        text_starts_with(error.message, "f is empty"));
        buffer_free(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_rule_decides_and_words_gather_classes),
        cmocka_unit_test(label_columns_may_come_in_any_order_and_dress),
        cmocka_unit_test(an_override_names_whole_parts_of_a_path),
        cmocka_unit_test(errors_name_the_line_and_the_cause),
        cmocka_unit_test(any_text_is_read_or_refused_with_a_place),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
