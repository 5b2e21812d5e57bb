#include <stdlib.h>

#include "common/base/text.h"
#include "harness/names.h"
#include "tests/unit/unit.h"

static void words_are_found_in_every_naming_style(void **state)
{
    (void)state;
    assert_true(name_has("yaml_parser_delete", "free delete"));
    assert_true(name_has("TIFFClose", "close"));
    assert_true(name_has("DGifCloseFile", "close"));
    assert_true(name_has("gzclose", "close"));
    assert_true(name_has("inflateEnd", "end"));
    assert_true(name_has("PNG_LIBPNG_VER_STRING", "ver"));
}

static void parts_of_words_are_not_words(void **state)
{
    (void)state;
    assert_false(name_has("list_append", "end"));
    assert_false(name_has("freeze", "free"));
    assert_false(name_has("offset", "set"));
    assert_false(name_has("", "free"));
}

static void assert_noun(const char *name, const char *expected)
{
    char *noun = name_noun(name);

    assert_string_equal(noun, expected);
    free(noun);
}

static void a_variable_is_named_after_the_last_telling_word(void **state)
{
    (void)state;
    assert_noun("struct yaml_parser_s", "parser");
    assert_noun("struct XML_ParserStruct", "parser");
    assert_noun("xmlDocPtr", "doc");
    assert_noun("struct _", "object");
}

static void identifiers_are_taken_whole(void **state)
{
    struct bytes rest = text_bytes("(a_1, é2)"), word;

    (void)state;
    assert_true(next_identifier(&rest, &word));
    assert_int_equal(word.size, 3);
    assert_true(next_identifier(&rest, &word));
    assert_memory_equal(word.data, "é2", word.size);
    assert_false(next_identifier(&rest, &word));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_are_found_in_every_naming_style),
        cmocka_unit_test(parts_of_words_are_not_words),
        cmocka_unit_test(a_variable_is_named_after_the_last_telling_word),
        cmocka_unit_test(identifiers_are_taken_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
