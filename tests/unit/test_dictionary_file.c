#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/base/text.h"
#include "common/formats/protocol.h"
#include "fuzzer/store/dictionary_file.h"

static void is_refused(const char *text, const char *message)
{
    struct interned tokens = {0};
    struct error error;

    assert_int_equal(dictionary_parse(text_bytes(text), "words", &tokens, NULL, &error), -1);
    assert_contains(error.message, message);
    intern_free(&tokens);
}

TEST(any_token_survives_any_spelling)
{
    static const char *const starts[] = {"", "name=", "  name@3 = ", "\t"};
    static const char *const ends[] = {"", "\n", " \r\n\r\n", " # a comment\n"};
    struct rng rng = {4};

    for (int round = 0; round < 5000; round++) {
        uint8_t token[TOKEN_SIZE];
        size_t size = 1 + rng_below(&rng, TOKEN_SIZE);
        struct interned tokens = {0};
        struct buffer text = {0};
        struct error error;

        buffer_printf(&text, "# \"not this\"\n%s\"", starts[rng_below(&rng, COUNT_OF(starts))]);
        for (size_t i = 0; i < size; i++) {
            uint8_t byte = token[i] = (uint8_t)rng_next(&rng);

            if (byte < ' ' || rng_one_in(&rng, 4))
                buffer_printf(&text, rng_one_in(&rng, 2) ? "\\x%02x" : "\\x%02X", byte);
            else
                buffer_printf(&text, byte == '"' || byte == '\\' ? "\\%c" : "%c", byte);
        }
        buffer_printf(&text, "\"%s", ends[rng_below(&rng, COUNT_OF(ends))]);
        assert_int_equal(dictionary_parse(buffer_bytes(&text), "words", &tokens, NULL, &error), 0);
        assert_int_equal(tokens.strings.count, 1);
        assert_int_equal(tokens.strings.items[0].size, size);
        assert_memory_equal(tokens.strings.items[0].data, token, size);
        intern_free(&tokens);
        buffer_free(&text);
    }
}

TEST(errors_name_the_line_and_the_cause)
{
    is_refused("# a\r\n\r\nbare\r\n", "words:3: expected");
    is_refused("\"open", "words:1: the line must end");
    is_refused("\"\\q\"", "words:1: a backslash");
    is_refused("\"\\x4\"", "words:1: a backslash");
}

static void remember(void *said, const char *text)
{
    buffer_append_text(said, text);
}

TEST(bad_lines_among_good_ones_are_skipped_with_one_notice)
{
    struct interned tokens = {0};
    struct buffer said = {0};
    struct error error;

    assert_int_equal(dictionary_parse(text_bytes("\"a\"\n\"open\nbare\n\"\\t\\r\\n\"\n"), "words",
                                      &tokens, &(struct notices){remember, &said}, &error),
                     0);
    assert_int_equal(tokens.strings.count, 2);
    assert_string_equal(tokens.strings.items[1].data, "\t\r\n");
    assert_string_equal(buffer_text(&said), "words:2: the line must end with the value's closing "
                                            "quote; skipping that line and 1 more");
    intern_free(&tokens);
    buffer_free(&said);
}

TEST(limits_are_stated)
{
    struct buffer text = {0};

    buffer_printf(&text, "\"%0*d\"", TOKEN_SIZE + 1, 0);
    is_refused(buffer_text(&text), "limit of 128 bytes");
    buffer_clear(&text);
    for (int i = 0; i <= DICTIONARY_TOKEN_LIMIT; i++)
        buffer_printf(&text, "\"%d\"\n", i);
    is_refused(buffer_text(&text), "words:65537: the dictionary is past the limit");
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_token_survives_any_spelling),
        cmocka_unit_test(errors_name_the_line_and_the_cause),
        cmocka_unit_test(bad_lines_among_good_ones_are_skipped_with_one_notice),
        cmocka_unit_test(limits_are_stated),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
