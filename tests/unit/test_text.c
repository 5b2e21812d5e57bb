#include "tests/unit/unit.h"

#include "common/base/json.h"
#include "common/base/rng.h"
#include "common/base/text.h"

static void decodes_to(const char *saved, size_t size, const char *expected)
{
    struct buffer text = {0};

    buffer_append(&text, saved, size);
    text_decode(&text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

TEST(byte_order_marks_are_understood)
{
    decodes_to("\xef\xbb\xbfx", 4, "x");
    decodes_to("\xff\xfex\0\xe9\0", 6, "x\u00e9");
    decodes_to("\xfe\xff\xd8\x3d\xde\x00", 6, "\U0001f600");
}

TEST(lines_end_in_any_way)
{
    struct bytes rest = text_bytes("a\nb\r\n\rc"), line;
    struct buffer joined = {0};

    while (text_next_line(&rest, &line))
        buffer_printf(&joined, "[%.*s]", (int)line.size, (const char *)line.data);
    assert_string_equal(buffer_text(&joined), "[a][b][][c]");
    buffer_free(&joined);
}

TEST(printable_text_keeps_letters_and_escapes_controls)
{
    char *text = text_printable("\u00e9\t\033[2J\xc2\x9b\xff");

    assert_string_equal(text, "\u00e9\t\\x1b[2J\\xc2\\x9b\\xff");
    free(text);
}

TEST(any_bytes_become_valid_utf8)
{
    struct rng rng = {3};

    for (int round = 0; round < 20000; round++) {
        char bytes[7] = "";

        for (size_t i = 0; i < sizeof bytes - 1; i++)
            bytes[i] = (char)(rng_one_in(&rng, 2) ? 0x80 + rng_below(&rng, 64) : rng_next(&rng));

        char *text = text_printable(bytes);
        json_t *checked = json_string(text);

        assert_non_null(checked);
        json_decref(checked);
        free(text);
    }
}

TEST(shell_words_are_quoted_when_they_need_it)
{
    struct buffer out = {0};

    text_append_shell_word(&out, "a/b.c");
    text_append_shell_word(&out, "");
    text_append_shell_word(&out, "it's $x");
    assert_string_equal(buffer_text(&out), "a/b.c'''it'\\''s $x'");
    buffer_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_order_marks_are_understood),
        cmocka_unit_test(lines_end_in_any_way),
        cmocka_unit_test(printable_text_keeps_letters_and_escapes_controls),
        cmocka_unit_test(any_bytes_become_valid_utf8),
        cmocka_unit_test(shell_words_are_quoted_when_they_need_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
