#include "tests/unit/unit.h"

#include <math.h>

#include "common/base/rng.h"
#include "common/base/text.h"
#include "report/timeline.h"

TEST(columns_are_found_by_name_and_rows_put_in_order)
{
    struct timeline timeline = {0};

    timeline_parse(&timeline, text_bytes("\xef\xbb\xbf"
                                         "edges\tnovel\tseconds\r\n"
                                         "20\tx\t2.5\r\n"
                                         "nan\tx\t3\r\n"
                                         "\r\n"
                                         " 10 \t\t1\r\n"
                                         "30\tx"));
    assert_int_equal(timeline.rows.count, 2);
    assert_float_equal(timeline.rows.items[0].values[SERIES_EDGES], 10, 0);
    assert_float_equal(timeline.rows.items[1].values[SERIES_SECONDS], 2.5, 0);
    assert_float_equal(timeline.rows.items[1].values[SERIES_PATCH_HITS], 0, 0);
    array_free(&timeline.rows);
}

TEST(any_text_gives_only_numbers_that_json_can_hold)
{
    static const char *const pieces[] = {"\t", "\t", "\n", "1", "7", "-", "e999", "inf", ".", " "};
    struct rng rng = {3};
    uint32_t rows = 0;

    for (int round = 0; round < 5000; round++) {
        struct timeline timeline = {0};
        struct buffer text = {0};

        buffer_append_text(&text, "seconds\tedges\n");
        for (uint32_t left = rng_below(&rng, 30); left; left--)
            buffer_append_text(&text, pieces[rng_below(&rng, COUNT_OF(pieces))]);
        timeline_parse(&timeline, buffer_bytes(&text));
        array_each(row, &timeline.rows)
            for (size_t i = 0; i < SERIES_COUNT; i++)
                assert_true(isfinite(row->values[i]) && row->values[i] >= 0);
        rows += timeline.rows.count;
        array_free(&timeline.rows);
        buffer_free(&text);
    }
    assert_true(rows > 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_found_by_name_and_rows_put_in_order),
        cmocka_unit_test(any_text_gives_only_numbers_that_json_can_hold),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
