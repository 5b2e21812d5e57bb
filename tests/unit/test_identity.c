#include "tests/unit/unit.h"

#include <stdio.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/triage/identity.h"
#include "fuzzer/triage/routes.h"

enum function {
    PARSE,
    PRINT,
    HELPER,
    RECURSIVE,
    SUM_INT,
    SUM_LONG,
    LESS,
    SHIFT,
    FUNCTIONS,
};

static const char *const names[FUNCTIONS] = {
    "parse",     "print",      "helper", "recursive", "sum<int>", "sum<pair<long, long> >",
    "operator<", "operator<<",
};

static struct program program;
static char source[] = "/tmp/gimlet-test-XXXXXX";

static int set_up(void **state)
{
    struct map *map = &program.map;

    (void)state;
    intern_text(&map->strings, "");
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        struct range blocks = {map->blocks.count, i == HELPER ? 1 : 20};

        array_push(&map->functions, {.key = 1 + i,
                                     .name = intern_text(&map->strings, names[i]),
                                     .first_line = 1,
                                     .blocks = blocks});
        range_each(block, blocks)
            array_push(&map->blocks, {.function = i,
                                      .counter = NONE,
                                      .exit = EXIT_RETURN,
                                      .refs = {0, i == RECURSIVE && block == blocks.first}});
    }
    array_push(&map->refs, {.kind = REF_CALL, .key = 1 + RECURSIVE});
    links_build(&program.links, map);
    return close(mkstemp(source));
}

static int tear_down(void **state)
{
    (void)state;
    program_free(&program);
    return unlink(source);
}

/* Takes a function and a line for each frame, innermost first. */
#define FAULT(kind, ...)                                                                           \
    fault_of(kind, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))
#define BUG(...) bug_of(FAULT(__VA_ARGS__))

static struct fault fault_of(const char *kind, const uint32_t *places, size_t count)
{
    struct identifier identifier = {.program = &program};
    struct fault fault = {.outcome = OUTCOME_CRASH};

    snprintf(fault.kind, sizeof fault.kind, "%s", kind);
    for (const uint32_t *at = places; at < places + count; at += 2)
        array_push(&fault.stack, {names[at[0]], source, "", at[1], .own = at[0]});
    identify(&identifier, &fault);
    identifier_free(&identifier);
    return fault;
}

static uint64_t bug_of(struct fault fault)
{
    fault_free(&fault);
    return fault.bug;
}

static void write_source(const char *text)
{
    assert_int_equal(file_replace(source, NULL, text_bytes(text), &(struct error){0}), 0);
}

TEST(a_bad_access_is_one_bug_in_its_function_whatever_the_line_and_caller)
{
    assert_int_equal(BUG("SEGV", PARSE, 3), BUG("SEGV", PARSE, 4, PRINT, 9));
    assert_int_not_equal(BUG("SEGV", PARSE, 3), BUG("SEGV", PRINT, 3));
    assert_int_not_equal(BUG("SEGV", PARSE, 3), BUG("double-free", PARSE, 3));
}

TEST(a_helpers_caller_counts_but_not_for_its_own_arithmetic)
{
    assert_int_not_equal(BUG("SEGV", HELPER, 1, PARSE, 3), BUG("SEGV", HELPER, 1, PRINT, 3));
    assert_int_equal(BUG("signed-integer-overflow", HELPER, 1, PARSE, 3),
                     BUG("signed-integer-overflow", HELPER, 1, PRINT, 3));
}

TEST(instances_of_a_template_are_one_function_but_operators_are_not)
{
    assert_int_equal(BUG("SEGV", SUM_INT, 2), BUG("SEGV", SUM_LONG, 2));
    assert_int_not_equal(BUG("SEGV", LESS, 2), BUG("SEGV", SHIFT, 2));
}

TEST(a_check_counts_by_the_text_of_its_line)
{
    write_source("{\nassert(a);\nabort();\nabort();\n");

    uint64_t assertion = BUG("abort", PARSE, 2), second_abort = BUG("abort", PARSE, 4);

    assert_int_not_equal(assertion, second_abort);
    assert_int_not_equal(BUG("abort", PARSE, 3), second_abort);
    write_source("{\r\nnew();\r\n\r\n  assert (a);\r\nabort();\r\n\tabort();\r\n");
    assert_int_equal(BUG("abort", PARSE, 4), assertion);
    assert_int_equal(BUG("abort", PARSE, 6), second_abort);
}

static bool adds(struct routes *routes, struct fault fault, uint32_t edge, bool is_changed)
{
    /* No sample but the first is drawn with this lot. */
    struct footprint footprint = {{&edge, 1, 1}, {&edge, is_changed, 1}, .lot = 1};
    bool is_added = routes_add(routes, &fault, &footprint);

    fault_free(&fault);
    return is_added;
}

TEST(a_new_caller_is_a_new_route_but_a_deeper_recursion_is_not)
{
    struct routes routes = {0};

    assert_true(adds(&routes, FAULT("SEGV", PARSE, 3, RECURSIVE, 5, PRINT, 7), 0, false));
    assert_false(
        adds(&routes, FAULT("SEGV", PARSE, 3, RECURSIVE, 5, RECURSIVE, 5, PRINT, 7), 0, false));
    assert_true(adds(&routes, FAULT("SEGV", PARSE, 3, RECURSIVE, 5, PRINT, 8), 0, false));
    routes_free(&routes);
}

TEST(routes_are_bounded_and_old_code_cannot_crowd_the_change_out)
{
    struct routes routes = {0};
    uint32_t kept = 0;

    for (uint32_t i = 0; i < 1000; i++)
        kept += adds(&routes, FAULT("SEGV", PARSE, 3, PRINT, i), i, false);
    assert_in_range(kept, 32, 64);
    assert_true(adds(&routes, FAULT("SEGV", PARSE, 3, PRINT, 0), 1000, true));
    routes_free(&routes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_access_is_one_bug_in_its_function_whatever_the_line_and_caller),
        cmocka_unit_test(a_helpers_caller_counts_but_not_for_its_own_arithmetic),
        cmocka_unit_test(instances_of_a_template_are_one_function_but_operators_are_not),
        cmocka_unit_test(a_check_counts_by_the_text_of_its_line),
        cmocka_unit_test(a_new_caller_is_a_new_route_but_a_deeper_recursion_is_not),
        cmocka_unit_test(routes_are_bounded_and_old_code_cannot_crowd_the_change_out),
    };

    return cmocka_run_group_tests(tests, set_up, tear_down);
}
