#include "tests/unit/unit.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/text.h"
#include "fuzzer/stages/digits.h"
#include "fuzzer/stages/edits.h"
#include "runtime/mutate/mutate.h"

static struct edit edits[256];
static struct rng rng = {7};
static struct editor editor = {.rng = &rng, .places = 16, .limit = COUNT_OF(edits)};

static bool some_edit_gives(struct bytes wanted)
{
    for (uint32_t i = 0; i < editor.count; i++) {
        uint8_t data[128];

        memcpy(data, editor.input.data, editor.input.size);
        if (edit_apply(&edits[i], NULL, data, (uint32_t)editor.input.size, sizeof data) ==
                wanted.size &&
            memcmp(data, wanted.data, wanted.size) == 0)
            return true;
    }
    return false;
}

static void put(uint8_t *field, uint64_t value, uint32_t size, bool big_endian)
{
    for (uint32_t i = 0; i < size; i++)
        field[big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

TEST(a_field_of_any_width_and_order_is_replaced)
{
    for (int round = 0; round < 20000; round++) {
        uint8_t input[40], wanted[sizeof input];
        uint32_t size = 1 + rng_below(&rng, 8), at = rng_below(&rng, sizeof input - size + 1);
        uint64_t from = rng_next(&rng) >> (64 - 8 * size), to = rng_next(&rng) >> (64 - 8 * size);
        bool big_endian = rng_one_in(&rng, 2);

        for (size_t i = 0; i < sizeof input; i++)
            input[i] = wanted[i] = (uint8_t)rng_next(&rng);
        put(input + at, from, size, big_endian);
        put(wanted + at, to, size, big_endian);
        editor_begin(&editor, (struct bytes){input, sizeof input}, 128, edits);
        assert_true(editor_replace_number(&editor, from, to, 8));
        assert_true(some_edit_gives((struct bytes){wanted, sizeof wanted}));
    }
}

TEST(a_decimal_number_is_replaced_with_its_sign)
{
    editor_begin(&editor, text_bytes("n=4711;"), 128, edits);
    editor_replace_number(&editor, 4711, (uint32_t)-5, 4);
    assert_true(some_edit_gives(text_bytes("n=-5;")));
}

TEST(a_word_is_replaced_by_one_of_another_length)
{
    editor_begin(&editor, text_bytes("<ab x>"), 128, edits);
    editor_replace_bytes(&editor, text_bytes("ab x>"), text_bytes("table"), true);
    assert_true(some_edit_gives(text_bytes("<table x>")));
}

TEST(a_word_is_written_a_little_past_the_end)
{
    editor_begin(&editor, text_bytes("0 ab"), 128, edits);
    editor_append(&editor, text_bytes("crash"));
    assert_true(some_edit_gives(text_bytes("0 ab crash")));
    assert_true(some_edit_gives(text_bytes("0 ab  crash")));
}

TEST(a_value_that_is_not_in_the_input_gives_no_edit)
{
    editor_begin(&editor, text_bytes("abcdefgh"), 128, edits);
    assert_false(editor_replace_number(&editor, 0x01020304, 0x05060708, 4));
    assert_int_equal(editor.count, 0);
}

TEST(digits_are_overwritten_in_their_own_notation)
{
    struct buffer input = {0};
    char before[128], after[128];

    for (int round = 0; round < 5000; round++) {
        /* It has enough digits to be found, and a letter that shows the case. */
        uint64_t seen = rng_next(&rng) >> rng_below(&rng, 40) | 0x80000a;
        uint64_t wanted = rng_next(&rng) >> rng_below(&rng, 64);
        const char *formats[] = {"<%022" PRIx64 ">", "<%022" PRIX64 ">", "<%022" PRIo64 ">",
                                 "<%022" PRIu64 ">"};

        snprintf(before, sizeof before, formats[round % 4], seen);
        snprintf(after, sizeof after, formats[round % 4], wanted);
        buffer_assign(&input, text_bytes(before));
        assert_true(digits_overwrite(&input, seen, wanted));
        assert_memory_equal(input.data, after, input.size);
    }
    buffer_free(&input);
}

TEST(digits_take_no_more_room_than_they_have)
{
    struct buffer input = {0};

    buffer_assign(&input, text_bytes("abc,*0def"));
    assert_false(digits_overwrite(&input, 0xabc, 0x1234));
    assert_false(digits_overwrite(&input, 0xdef, 0x12345));
    assert_false(digits_stand_in(buffer_bytes(&input), 0xab));
    assert_true(digits_overwrite(&input, 0xdef, 0x1234));
    assert_memory_equal(input.data, "abc,*1234", 9);
    buffer_free(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_of_any_width_and_order_is_replaced),
        cmocka_unit_test(a_decimal_number_is_replaced_with_its_sign),
        cmocka_unit_test(a_word_is_replaced_by_one_of_another_length),
        cmocka_unit_test(a_word_is_written_a_little_past_the_end),
        cmocka_unit_test(a_value_that_is_not_in_the_input_gives_no_edit),
        cmocka_unit_test(digits_are_overwritten_in_their_own_notation),
        cmocka_unit_test(digits_take_no_more_room_than_they_have),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
