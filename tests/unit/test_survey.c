/* Finding branches in source that has not been through a preprocessor. */
#include "tests/unit/unit.h"

#include "classifier/describe.h"
#include "common/base/rng.h"
#include "common/base/text.h"

/* `expected` has "LINE KIND FUNCTION BODY" for each branch, with the body's lexemes run together.
 */
static void finds(const char *text, const char *expected)
{
    struct buffer found = {0};
    struct survey survey;
    struct error error;

    assert_int_equal(survey_read(&survey, text_bytes(text), &error), 0);
    array_each(branch, &survey.branches) {
        struct bytes name = branch_function(&survey, branch);

        buffer_printf(&found, "%s%u %s %.*s ", found.size ? " | " : "",
                      branch_position(&survey, branch).line, branch_kind_name(branch->kind),
                      (int)name.size, (const char *)name.data);
        for (uint32_t at = branch->body.first; at < branch->body.end; at++)
            buffer_append(&found, code_text(&survey.code, at).data,
                          code_text(&survey.code, at).size);
    }
    assert_string_equal(buffer_text(&found), expected);
    buffer_free(&found);
    survey_free(&survey);
}

TEST(chains_and_braceless_bodies)
{
    finds("void f() {\nif (a) x();\nelse if (b) { y(); }\nelse z();\n}",
          "2 if f x(); | 3 else-if f {y();} | 4 else f z();");
    finds("void f() { if (a) if (b) x(); else y(); z(); }",
          "1 if f if(b)x();elsey(); | 1 if f x(); | 1 else f y();");
    finds("void f() { if (a) for (;;) do x(); while (b); else switch (c) { } y(); }",
          "1 if f for(;;)dox();while(b); | 1 else f switch(c){}");
    finds("void f() { if (a) FAIL(1) else each(x) { y(); } z(); }",
          "1 if f FAIL(1) | 1 else f each(x){y();}");
}

TEST(comments_and_literals_hide_nothing_and_hold_nothing)
{
    finds("void f() { /* if (a) { */ // if (b) \\\n if (c) {\n g(\"if (d) \\\" {\", '}', 1'000);\n"
          " g(R\"x(\n)\" if (e) { )x\", u8R\"(})\");\n if (ok) y(); }",
          "6 if f y();");
    finds("#if 0\nit's {\n#endif\n#error don't\nvoid f() { if (caf\xe9) y(); }", "5 if f y();");
}

TEST(every_line_ending_counts_once)
{
    finds("void f()\r\n{\r/*\r\n*/ \\\r\nif (a) x();\n}", "5 if f x();");
}

TEST(macros_are_functions)
{
    finds("#define CHECK(x) \\\n do { if (!(x)) return -1; } while (0)\n#define OPEN if (a) {\n"
          "#define LEAVE if (b) goto out\nvoid f() { if (c) y(); }",
          "5 if f y(); | 2 if CHECK return-1; | 3 if OPEN { | 4 if LEAVE gotoout");
}

TEST(every_arm_of_a_conditional_is_read)
{
    finds("void f() {\n#ifdef A\nif (a) {\n#else\nif (b) {\n#endif\nx(); }\n}\nvoid g() { if (c) "
          "y(); }",
          "3 if f {if(b){x();} | 5 if f {x();} | 9 if g y();");
    finds("void f() {\n#if A\nif (a)\n#elif B\nif (b)\n#endif\nx();\n}",
          "3 if f x(); | 5 if f x();");
    finds("#ifdef A\nvoid f(int a) {\n#else\nvoid f(void) {\n#endif\nif (a) x(); }\nint g() { if "
          "(b) y(); }",
          "6 if f x(); | 7 if g y();");
    finds("void f(void)\n#if A\n{ if (a) { x(); } }\n#else\n{ if (b) { y(); } }\n#endif",
          "3 if f {x();} | 5 if f {y();}");
}

TEST(functions_in_old_c_and_new_cxx)
{
    finds("int old(a, b) int a; char *b; { if (a) x(); }", "1 if old x();");
    finds("int NAME(made)(void) { if (a) x(); }", "1 if made x();");
    finds(
        "extern \"C\" { namespace n { class C : public B { C() : a(1), b{2}, c{3} { if (a) x(); }\n"
        "auto m() const noexcept(true) -> int { if constexpr (N) [[likely]] return 1; } }; } }",
        "1 if C x(); | 2 if m [[likely]]return1;");
    finds("void f() { if (int n = g(); n) try { x(); } catch (...) { y(); } else h([] { z(); }); }",
          "1 if f try{x();}catch(...){y();} | 1 else f h([]{z();});");
}

static int read_repeated(const char *start, const char *piece, int count, struct error *error)
{
    struct buffer text = {0};
    struct survey survey;

    buffer_append_text(&text, start);
    while (count--)
        buffer_append_text(&text, piece);

    int status = survey_read(&survey, buffer_bytes(&text), error);

    survey_free(&survey);
    buffer_free(&text);
    return status;
}

TEST(nesting_has_a_limit_and_a_chain_has_none)
{
    static const char *const pieces[] = {"(", "{", "\n#if A", "if (a) ", "while (a) ", "do "};
    struct error error;

    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        assert_int_equal(read_repeated("void f() { ", pieces[i], 250, &error), 0);
        assert_int_equal(read_repeated("void f() { ", pieces[i], 100000, &error), -1);
        assert_contains(error.message, "limit of 256");
    }
    assert_int_equal(read_repeated("void f() { if (z) ", "if (a) x(); else ", 50000, &error), 0);
}

static void check_invariants(const struct survey *survey)
{
    const struct code *code = &survey->code;
    struct buffer description = {0};
    struct context context;

    for (uint32_t at = 0; at < code->lexemes.count; at++) {
        uint32_t partner = code->lexemes.items[at].partner;

        assert_true(partner == NONE || (partner > at && partner < code->lexemes.count));
    }
    context_init(&context, survey, &(struct lexicon){0});
    for (uint32_t i = 0; i < survey->branches.count; i++) {
        const struct branch *branch = &survey->branches.items[i];

        assert_in_range(branch->body.first, branch->keyword + 1, branch->body.end);
        assert_true(branch->body.end < code->lexemes.count);
        describe_branch(&context, i, &description);
        assert_contains(buffer_text(&description), " THEN ");
        assert_null(strstr(buffer_text(&description), "  "));
    }
    context_free(&context);
    buffer_free(&description);
}

TEST(any_soup_of_lexemes_is_survived)
{
    static const char *const pieces[] = {
        "if ",       "if (",       "else ",       "(",
        ")",         "{",          "}",           "[",
        "]",         ";",          ":",           "::",
        "=",         "==",         "!",           "&&",
        "-",         "*",          "a ",          "f(",
        "0",         "return ",    "goto ",       "do ",
        "while ",    "try ",       "catch ",      "throw ",
        "new ",      "likely",     "x_cast",      "\"",
        "'",         "R\"(",       "/*",          "*/",
        "\\",        "\n",         "\n#if A\n",   "\n#if 0\n",
        "\n#else\n", "\n#endif\n", "\n#define M", "\n#pragma gimlet ",
        "void f() {"};
    struct rng rng = {5};

    for (int round = 0; round < 20000; round++) {
        struct buffer text = {0};
        struct survey survey;
        struct error error;

        for (uint32_t left = rng_below(&rng, 60); left; left--)
            buffer_append_text(&text, pieces[rng_below(&rng, COUNT_OF(pieces))]);
        assert_int_equal(survey_read(&survey, buffer_bytes(&text), &error), 0);
        check_invariants(&survey);
        survey_free(&survey);
        buffer_free(&text);
    }
}

/* The description of the text's first branch has each of the terms. */
static void describes(const char *text, const char *terms)
{
    struct lexicon lexicon = {0};
    struct buffer description = {0};
    struct context context;
    struct survey survey;
    struct error error;

    lexicon_add(&lexicon, "error", CLASS(ERROR));
    lexicon_add(&lexicon, "no_error", CLASS(SUCCESS));
    lexicon_add(&lexicon, "alloc", CLASS(ALLOCATE));
    lexicon_add(&lexicon, "abort", CLASS(FATAL));
    assert_int_equal(survey_read(&survey, text_bytes(text), &error), 0);
    context_init(&context, &survey, &lexicon);
    describe_branch(&context, 0, &description);
    for (struct bytes rest = text_bytes(terms), term; description_next(&rest, &term);) {
        char *spaced = string_format(" %.*s ", (int)term.size, (const char *)term.data);

        assert_contains(buffer_text(&description), spaced);
        free(spaced);
    }
    context_free(&context);
    survey_free(&survey);
    lexicon_free(&lexicon);
    buffer_free(&description);
}

TEST(tokens_are_as_published)
{
    describes("void f() { if (n > 0x10) logIt(\"an Error\", \"fine\", 'c'); }",
              " n > num log it errstr str ");
}

TEST(context_tells_what_a_value_means)
{
    describes("char *f() { p = (char *)xalloc(1); if (0 == p) return 0; return p; }",
              " exit=return.null type=pointer tests=result.not source=allocate last=different ");
    describes("int f(int n) { if (!n) return (0); if (m) { error(); return 0; } return 1; }",
              " exit=return.zero tests=parameter.not last=one kin=report ");
    describes("int f() { if ((n = g()) < 0) return n; return NO_ERROR; }",
              " returns-tested=lt bound=lt.zero last=success ");
    describes("thing f() { ret = g(); if (ret) return ret; return NULL; }",
              " type=pointer tests=result.set returns-tested=set ");
    describes("void f() { if (!n) n = FIRST_ALLOC; }", " reports=no stores=constant ");
    describes("int f() { if (a) goto on_error; return 0; on_error: return -1; }",
              " exit=goto label=error target=return.negative target=apart ");
    describes("void f() { if (a) quit(); }\nstatic void quit() { abort(); }", " exit=fatal ");
    describes("void f() { if (a) OUT; }\n#define OUT do { return; } while (0)", " exit=macro ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chains_and_braceless_bodies),
        cmocka_unit_test(comments_and_literals_hide_nothing_and_hold_nothing),
        cmocka_unit_test(every_line_ending_counts_once),
        cmocka_unit_test(macros_are_functions),
        cmocka_unit_test(every_arm_of_a_conditional_is_read),
        cmocka_unit_test(functions_in_old_c_and_new_cxx),
        cmocka_unit_test(nesting_has_a_limit_and_a_chain_has_none),
        cmocka_unit_test(any_soup_of_lexemes_is_survived),
        cmocka_unit_test(tokens_are_as_published),
        cmocka_unit_test(context_tells_what_a_value_means),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
