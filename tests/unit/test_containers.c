#include "tests/unit/unit.h"

#include "common/base/intern.h"
#include "common/base/rng.h"

TEST(min_and_max_evaluate_each_argument_once)
{
    int calls = 0;

    assert_int_equal(MIN(++calls, 5), 1);
    assert_int_equal(MAX(0, MIN(9, ++calls)), 2);
    assert_int_equal(calls, 2);
}

TEST(a_table_agrees_with_an_array)
{
    enum {
        KEYS = 3000
    };
    struct table table = {0};
    struct rng rng = {2};
    uint32_t model[KEYS];

    memset(model, 0xff, sizeof model);
    for (uint32_t round = 0; round < 20000; round++) {
        uint64_t key = rng_below(&rng, KEYS);

        assert_int_equal(table_get(&table, key << 40), model[key]);
        table_put(&table, key << 40, model[key] = round);
    }
    table_clear(&table);
    assert_true(table_add(&table, 0));
    assert_false(table_add(&table, 0));
    assert_int_equal(table.count, 1);
    table_free(&table);
}

TEST(interning_tells_strings_apart_past_a_zero_byte)
{
    struct interned set = {0};

    assert_int_equal(intern_bytes(&set, "a\0b", 3), 0);
    assert_int_equal(intern_bytes(&set, "a\0c", 3), 1);
    assert_int_equal(intern_find(&set, "a"), NONE);
    assert_int_equal(intern_text(&set, "a"), 2);
    assert_int_equal(intern_bytes(&set, "a\0b", 3), 0);
    intern_free(&set);
}

TEST(a_buffer_can_be_assigned_a_part_of_itself)
{
    struct buffer buffer = {0};

    buffer_printf(&buffer, "%0100d tail", 0);
    buffer_assign(&buffer, (struct bytes){buffer.data + 101, 4});
    assert_string_equal(buffer_text(&buffer), "tail");
    buffer_free(&buffer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(min_and_max_evaluate_each_argument_once),
        cmocka_unit_test(a_table_agrees_with_an_array),
        cmocka_unit_test(interning_tells_strings_apart_past_a_zero_byte),
        cmocka_unit_test(a_buffer_can_be_assigned_a_part_of_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
