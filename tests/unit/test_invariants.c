#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/base/text.h"
#include "graph/probes.h"

#define START "gimlet-invariants 1\nfunction f a.c 0123456789abcdef\nblock 0 inputs 5\n"

static const char every_kind[] = "gimlet-invariants 1\n"
                                 "function parse /my\\x20sources/größe\\x0a.c 0123456789abcdef\n"
                                 "  block 3 inputs 412\n"
                                 "    unsigned len\n"
                                 "    signed s->cap\n"
                                 "    signed i'\n"
                                 "    pointer *p\n"
                                 "    float x\n"
                                 "    double y\n"
                                 "    check 88: len <= s->cap\n"
                                 "    reuse 88: len != 18446744073709551615\n"
                                 "    check 89: i' > -9223372036854775808\n"
                                 "    check 89: i' is -1 or 4\n"
                                 "    check 89: len is 1 or 2 or 8\n"
                                 "    check 90: *p != NULL\n"
                                 "    check 90: x >= -0.1\n"
                                 "    check 90: y < inf\n"
                                 "    check 90: y == 1.0000000000000002\n"
                                 "    check 91: len == i' + 1\n"
                                 "    check 91: 2 * len == -3 * i' - 4 * s->cap - 5\n"
                                 "    check 91: len == i' - s->cap\n"
                                 "    check 92: len % 4 == 0\n"
                                 "    check 92: len % i' == 0\n"
                                 "    check 92: len == i' * i'\n"
                                 "end\n";

/* Returns the text written back, or NULL after an error. */
static char *rewrite(struct bytes text, struct error *error)
{
    struct invariants set = {0};
    struct buffer out = {0};

    if (invariants_parse(&set, text, "file", error) == 0)
        invariants_write(&set, &out);
    invariants_free(&set);
    return (char *)out.data;
}

TEST(every_kind_reads_back_as_it_was_written)
{
    struct error error;
    char *text = rewrite(text_bytes(every_kind), &error);

    assert_non_null(text);
    assert_string_equal(text, every_kind);
    free(text);
}

TEST(line_ends_spacing_and_comments_do_not_matter)
{
    struct buffer odd = {0};
    struct error error;

    for (const char *at = every_kind; *at; at++)
        if (*at == '\n' || *at == ' ')
            buffer_append_text(&odd, *at == ' ' ? " \t" : " \r\n\r\n # a remark\r\n");
        else
            buffer_append_byte(&odd, (uint8_t)*at);

    char *text = rewrite(buffer_bytes(&odd), &error);

    assert_non_null(text);
    assert_string_equal(text, every_kind);
    free(text);
    buffer_free(&odd);
}

TEST(mistakes_are_named_with_their_line)
{
    static const char *const cases[][2] = {
        {"", "file is not an invariant file"},
        {"gimlet-invariants 7\n", "version 7, newer"},
        {"gimlet-invariants 1\nblock 0 inputs 5\n",
         "file:2: corrupt invariant file: the block is in no"},
        {"gimlet-invariants 1\nfunction f a.c 12\n",
         "file:2: corrupt invariant file: expected 'function"},
        {START, "cut short"},
        {START "end\nend\n", "file:5: corrupt invariant file: there is text after"},
        {START "block 0 inputs 5\n", "repeated or out of order"},
        {START "signed a\nfloat a\n", "a value of this name already"},
        {START "unsigned a\ncheck 1: a <= -1\n", "file:5: corrupt invariant file: this is not an"},
        {START "signed a\ncheck 1: a <= 9223372036854775808\n", "this is not an invariant"},
        {START "signed a\ncheck 1: a % 0 == 0\n", "this is not an invariant"},
        {START "float a\ncheck 1: a <= nan\n", "this is not an invariant"},
        {START "float a\nsigned b\ncheck 1: a < b\n", "this is not an invariant"},
        {START "signed a\ncheck 1: a == a + a + a\n", "this is not an invariant"},
    };
    struct error error;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(rewrite(text_bytes(cases[i][0]), &error));
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(a_block_has_a_limit_of_invariants)
{
    struct buffer text = {0};
    struct error error;

    buffer_append_text(&text, START "signed a\n");
    for (int i = 0; i <= BLOCK_FORMULA_LIMIT; i++)
        buffer_printf(&text, "check 1: a != %d\n", i);
    assert_null(rewrite(buffer_bytes(&text), &error));
    assert_contains(error.message, "file:69: corrupt invariant file: the block has more");
    buffer_free(&text);
}

TEST(a_damaged_file_is_refused_or_reads_back_steadily)
{
    struct rng rng = {1};
    struct error error;
    uint32_t accepted = 0;

    for (int round = 0; round < 20000; round++) {
        char damaged[sizeof every_kind];

        memcpy(damaged, every_kind, sizeof damaged);
        for (uint32_t left = 1 + rng_below(&rng, 2); left; left--)
            damaged[rng_below(&rng, sizeof damaged)] = every_kind[rng_below(&rng, sizeof damaged)];

        char *first = rewrite((struct bytes){(uint8_t *)damaged, sizeof damaged - 1}, &error);
        char *second = first ? rewrite(text_bytes(first), &error) : NULL;

        if (first)
            assert_string_equal(first, second ? second : error.message);
        accepted += first != NULL;
        free(first);
        free(second);
    }
    assert_in_range(accepted, 100, 19000);
}

static int parse_section(const struct buffer *section, size_t size, struct error *error)
{
    probe_record_array records = {0};
    struct probes probes = {0};
    int status = probes_parse(&probes, (struct bytes){section->data, size}, &records, error);

    array_free(&records);
    probes_free(&probes);
    return status;
}

TEST(a_record_that_is_cut_short_or_of_another_version_is_refused)
{
    static const char text[] = START "signed a\nend\n";
    const struct probe_header header = {PROBE_VERSION, sizeof text - 1,
                                        sizeof(struct block_facts) + sizeof(struct value_facts)};
    struct buffer section = {0};
    struct error error;

    buffer_append(&section, &header, sizeof header);
    buffer_append_text(&section, text);
    buffer_append(&section, &(struct block_facts){NONE, 1}, sizeof(struct block_facts));
    buffer_append(&section, &(struct value_facts){0}, sizeof(struct value_facts));
    assert_int_equal(parse_section(&section, section.size, &error), 0);
    for (size_t size = 1; size < section.size; size++)
        assert_int_equal(parse_section(&section, size, &error), -1);
    section.data[0]++;
    assert_int_equal(parse_section(&section, section.size, &error), -1);
    assert_contains(error.message, "version 2");
    buffer_free(&section);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_reads_back_as_it_was_written),
        cmocka_unit_test(line_ends_spacing_and_comments_do_not_matter),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(a_block_has_a_limit_of_invariants),
        cmocka_unit_test(a_damaged_file_is_refused_or_reads_back_steadily),
        cmocka_unit_test(a_record_that_is_cut_short_or_of_another_version_is_refused),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
