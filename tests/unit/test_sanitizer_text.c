#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/base/text.h"
#include "fuzzer/triage/sanitizer_text.h"

static const char output[] =
    "p.c:4:9: runtime error: signed integer overflow\n"
    "SUMMARY: UndefinedBehaviorSanitizer: signed-integer-overflow p.c:4:9 in\n"
    "p.c:40:2: runtime error: load of misaligned address\n"
    "0x1: note: pointer points here\n"
    "SUMMARY: UndefinedBehaviorSanitizer: misaligned-pointer-use p.c:40:2 in\n"
    "\n"
    "Direct leak of 10 byte(s) in 1 object(s) allocated from:\n"
    "    #0 0x7f01 (/no such/lib (x86)+0x.so+0xb89)\n"
    "    #1 0x5502 (/absent+0x12f)\n"
    "\n"
    "Indirect leak of 3 byte(s) in 1 object(s) allocated from:\n"
    "    #0 0x5503 (/absent+0x3)\n"
    "\n"
    "Direct leak of 2 byte(s) in 1 object(s) allocated from:\n"
    "    #0 0x5504 (/absent+0x4)\n";

static void kind_is(const char *text, bool ubsan_recovers, const char *expected)
{
    char kind[64] = "";

    assert_int_equal(sanitizer_text_kind(text_bytes(text), ubsan_recovers, kind, sizeof kind),
                     *expected != '\0');
    assert_string_equal(kind, expected);
}

TEST(the_summary_names_the_kind)
{
    kind_is("x\r\nSUMMARY: AddressSanitizer: SEGV (/p+0x1)\r\n", false, "SEGV");
    kind_is("SUMMARY: AddressSanitizer: double-free on a line", false, "double-free");
    kind_is("SUMMARY: ThreadSanitizer: data race (/p+0x1) in bump", false, "data-race");
    kind_is("SUMMARY: ThreadSanitizer: data race p.c:3 in bump", false, "data-race");
    kind_is("SUMMARY: ThreadSanitizer: thread leak in main", false, "thread-leak");
    kind_is("it said SUMMARY: AddressSanitizer: SEGV", false, "");
    kind_is(output, false, "signed-integer-overflow");
    kind_is(output, true, "");
}

TEST(each_leak_has_its_own_stack)
{
    struct symbolizer *symbolizer = symbolizer_create(&(struct program){0});
    struct bytes rest = text_bytes(output), leak;
    frame_array stack = {0};

    assert_true(sanitizer_text_next_leak(&rest, true, &leak));
    sanitizer_text_stack(symbolizer, leak, &stack);
    assert_int_equal(stack.count, 2);
    assert_string_equal(stack.items[0].object, "/no such/lib (x86)+0x.so");
    assert_int_equal(stack.items[0].address, 0xb89);
    assert_true(sanitizer_text_next_leak(&rest, true, &leak));
    sanitizer_text_stack(symbolizer, leak, &stack);
    assert_int_equal(stack.count, 3);
    assert_int_equal(stack.items[2].address, 4);
    assert_false(sanitizer_text_next_leak(&rest, true, &leak));
    rest = text_bytes(output);
    assert_true(sanitizer_text_next_leak(&rest, false, &leak));
    assert_memory_equal(leak.data, "Indirect leak of 3", 18);
    array_free(&stack);
    symbolizer_free(symbolizer);
}

TEST(a_ubsan_report_is_found_by_its_line)
{
    struct bytes report = sanitizer_text_undefined(text_bytes(output), 40);

    assert_ptr_equal(report.data, strstr(output, "p.c:40:2: runtime"));
    assert_ptr_equal(report.data + report.size, strstr(output, "\n\nDirect"));
    assert_int_equal(sanitizer_text_undefined(text_bytes(output), 41).size, strlen(output));
}

TEST(an_uncaught_exception_is_named)
{
    char type[32];

    assert_true(sanitizer_text_exception(
        text_bytes("terminate called after throwing an instance of 'a::b<int>'\n  what(): c"), type,
        sizeof type));
    assert_string_equal(type, "a::b<int>");
    assert_false(sanitizer_text_exception(text_bytes(output), type, sizeof type));
}

TEST(what_is_taken_from_damaged_output_lies_within_it)
{
    struct symbolizer *symbolizer = symbolizer_create(&(struct program){0});
    struct rng rng = {9};

    for (int round = 0; round < 2000; round++) {
        size_t size = 1 + rng_below(&rng, sizeof output - 1);
        uint8_t *text = memory_copy(output, size);
        struct bytes rest = {text, size}, part = sanitizer_text_undefined(rest, 40);
        struct buffer shown = {0};
        char kind[8];

        text[rng_below(&rng, (uint32_t)size)] = (uint8_t)rng_next(&rng);
        sanitizer_text_kind(rest, false, kind, sizeof kind);
        sanitizer_text_symbolize(symbolizer, rest, &shown);
        do
            assert_true(part.data >= text && part.data + part.size <= text + size);
        while (sanitizer_text_next_leak(&rest, true, &part));
        buffer_free(&shown);
        free(text);
    }
    symbolizer_free(symbolizer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_summary_names_the_kind),
        cmocka_unit_test(each_leak_has_its_own_stack),
        cmocka_unit_test(a_ubsan_report_is_found_by_its_line),
        cmocka_unit_test(an_uncaught_exception_is_named),
        cmocka_unit_test(what_is_taken_from_damaged_output_lies_within_it),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
