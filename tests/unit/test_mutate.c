#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/buffer.h"
#include "runtime/mutate/length_fields.h"
#include "runtime/mutate/mutate.h"

enum {
    LARGEST = 96,
    MARGIN = 32
};

static struct pool *small_pool(void)
{
    static const char donor[] = "<a b='12'>f(c[9],{})t</a>";
    struct pool *pool = memory_zeroed(1, sizeof *pool + sizeof donor);

    memcpy(pool->bytes, donor, sizeof donor);
    pool->inputs[0].count = sizeof donor - 1;
    pool->input_count = 2; /* the second is empty */
    pool->tokens[0] = (struct token){5, "token"};
    pool->token_count = 1;
    return pool;
}

TEST(mutants_stay_within_their_room)
{
    struct hints *hints = memory_zeroed(1, sizeof *hints);
    struct pool *pool = small_pool();
    struct mutator mutator = {{5}, pool, hints};
    uint8_t data[MARGIN + LARGEST + MARGIN], fence[sizeof data];
    unsigned changed = 0;

    hints->edits[hints->edit_count++] = (struct edit){40, 30, 50, 2, "ed"};
    hints->focus[hints->focus_count++] = (struct range){60, 200};
    memset(fence, 0xa5, sizeof fence);
    for (int round = 0; round < 300000; round++) {
        uint32_t room = rng_below(&mutator.rng, LARGEST + 1);
        uint32_t size = rng_below(&mutator.rng, room + 1);
        uint8_t before[LARGEST];

        hints->is_binary = round % 2;
        hints->layout = (struct length_fields){size > 9, {{1, {3, size / 2}, 2, true}}};
        memcpy(data, fence, sizeof data);
        for (uint32_t i = 0; i < size; i++)
            before[i] = data[MARGIN + i] = pool->bytes[(i + room) % pool->inputs[0].count];

        uint32_t result = round % 50 ? mutate(&mutator, data + MARGIN, size, room)
                                     : mutate_repeat(mutator, 40, data + MARGIN, size, room);

        assert_in_range(result, 0, room);
        assert_memory_equal(data, fence, MARGIN);
        assert_memory_equal(data + MARGIN + room, fence, sizeof data - MARGIN - room);
        changed += result != size || memcmp(before, data + MARGIN, size) != 0;
    }
    assert_in_range(changed, 270000, 300000);
    free(pool);
    free(hints);
}

static unsigned count_same_size(bool is_binary)
{
    struct hints *hints = memory_zeroed(1, sizeof *hints);
    struct mutator mutator = {{7}, NULL, hints};
    unsigned count = 0;

    hints->is_binary = is_binary;
    for (int round = 0; round < 1000; round++)
        count += mutate(&mutator, (uint8_t[LARGEST]){1, 2, 3}, LARGEST / 2, LARGEST) == LARGEST / 2;
    free(hints);
    return count;
}

TEST(a_binary_input_keeps_its_size_more_often)
{
    assert_in_range(count_same_size(true) - count_same_size(false), 150, 400);
}

TEST(an_empty_input_grows_without_a_corpus)
{
    struct mutator mutator = {{6}, NULL, NULL};
    uint8_t data[8];
    unsigned grown = 0;

    for (int round = 0; round < 1000; round++)
        grown += mutate(&mutator, data, 0, sizeof data) > 0;
    assert_in_range(grown, 900, 1000);
}

TEST(an_edit_replaces_bytes_as_far_as_there_is_room)
{
    const struct edit edit = {2, 1, 0, 3, "XYZ"};
    uint8_t roomy[8] = "abcd", tight[8] = "abcd";

    assert_int_equal(edit_apply(&edit, NULL, roomy, 4, 8), 6);
    assert_string_equal(roomy, "abXYZd");
    assert_int_equal(edit_apply(&edit, NULL, tight, 4, 5), 5);
    assert_string_equal(tight, "abXYd");
}

TEST(an_edit_keeps_nested_lengths_and_offsets_right)
{
    /* An outer length, an inner one, three bytes, and the offset of the last byte. */
    const struct length_fields layout = {
        3, {{0, {2, 4}, 2, true}, {2, {3, 3}, 1, false}, {6, {0, 7}, 1, false}}};
    uint8_t longer[16] = "\0\4\3abc\7!", shorter[16] = "\0\4\3abc\7!";

    assert_int_equal(edit_apply(&(struct edit){6, 0, 0, 2, "XY"}, &layout, longer, 8, 16), 10);
    assert_memory_equal(longer, "\0\6\5abcXY\11!", 10);
    assert_int_equal(edit_apply(&(struct edit){3, .removed = 2}, &layout, shorter, 8, 16), 6);
    assert_memory_equal(shorter, "\0\2\1c\5!", 6);
}

TEST(fields_that_survive_any_replacements_are_true)
{
    struct rng rng = {3};
    unsigned survivors = 0;

    for (int round = 0; round < 20000; round++) {
        struct length_fields layout = {
            3, {{0, {2, 20}, 2, false}, {4, {5, 9}, 1, false}, {24, {0, 22}, 4, true}}};
        uint8_t data[LARGEST] = {20, 0, 0, 0, 9, [27] = 22};
        uint32_t size = 30;

        for (int step = 0; step < 3; step++) {
            uint32_t at = rng_below(&rng, size + 1), added = rng_below(&rng, 6);
            uint32_t removed = MIN(rng_below(&rng, 4), size - at);

            memmove(data + at + added, data + at + removed, size - at - removed);
            memset(data + at, 0xee, added);
            size += added - removed;
            length_fields_mend(&layout, (struct range){at, removed}, added, data);
        }

        uint32_t kept = layout.count;

        length_fields_check(&layout, (struct bytes){data, size});
        assert_int_equal(layout.count, kept);
        survivors += kept;
    }
    assert_in_range(survivors, 30000, 60000);
}

TEST(a_repetition_nests_groups_and_counts_up)
{
    bool has_nested = false, has_counted = false, has_repeated = false;

    for (uint64_t seed = 0; seed < 2000; seed++) {
        char text[LARGEST + 1] = "f(x);n9;";

        mutate_repeat((struct mutator){.rng = {seed}}, 2, (uint8_t *)text, 8, LARGEST);
        has_nested |= strcmp(text, "f(f(f(x)));n9;") == 0;
        has_counted |= strcmp(text, "f(x);n9;n10;n11;") == 0;
        has_repeated |= strcmp(text, "f(x);n9;n9;n9;") == 0;
    }
    assert_true(has_nested);
    assert_true(has_counted);
    assert_true(has_repeated);
}

TEST(each_link_of_a_chain_names_the_next)
{
    unsigned chains = 0;

    for (uint64_t seed = 0; seed < 2000; seed++) {
        char text[LARGEST + 1] = "a=b\nb=1\nuse a\n", names[4][5];
        int end = 0;

        mutate_repeat((struct mutator){.rng = {seed}}, 2, (uint8_t *)text, 14, LARGEST);
        sscanf(text,
               "a=%4[A-Za-z0-9]\n%4[A-Za-z0-9]=%4[A-Za-z0-9]\n%4[A-Za-z0-9]=b\nb=1\nuse a\n%n",
               names[0], names[1], names[2], names[3], &end);
        if (!end || strlen(names[0]) != 4)
            continue;
        assert_string_equal(names[0], names[1]);
        assert_string_equal(names[2], names[3]);
        assert_string_not_equal(names[0], names[2]);
        chains++;
    }
    assert_in_range(chains, 50, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mutants_stay_within_their_room),
        cmocka_unit_test(a_binary_input_keeps_its_size_more_often),
        cmocka_unit_test(an_empty_input_grows_without_a_corpus),
        cmocka_unit_test(an_edit_replaces_bytes_as_far_as_there_is_room),
        cmocka_unit_test(an_edit_keeps_nested_lengths_and_offsets_right),
        cmocka_unit_test(fields_that_survive_any_replacements_are_true),
        cmocka_unit_test(a_repetition_nests_groups_and_counts_up),
        cmocka_unit_test(each_link_of_a_chain_names_the_next),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
