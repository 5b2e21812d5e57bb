#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/base/text.h"
#include "patchmap/marks/outline.h"
#include "patchmap/marks/revised.h"

/* Functions as "name()", and definitions as a letter for their kind and "owner.name". */
static void has_names(const char *source, const char *expected)
{
    struct outline outline = {0};
    struct buffer names = {0};

    outline_read(&outline, text_bytes(source));

    const struct c_token *tokens = outline.tokens.items;

    array_each(body, &outline.bodies)
        if (body->name != NONE)
            buffer_printf(&names, "%.*s() ", (int)tokens[body->name].size, tokens[body->name].text);
    array_each(definition, &outline.definitions) {
        const struct c_token *name = &tokens[definition->name];

        buffer_printf(&names, "%c:", "mesglfd"[definition->kind]);
        if (definition->owner != NONE)
            buffer_printf(&names, "%.*s.", (int)tokens[definition->owner].size,
                          tokens[definition->owner].text);
        buffer_printf(&names, "%.*s ", (int)name->size, name->text);
    }
    assert_string_equal(buffer_text(&names), expected);
    buffer_free(&names);
    outline_free(&outline);
}

TEST(definitions_are_found_in_c)
{
    has_names("#define A(x) { x\nint f(void); extern int e; int a = f(), *b[2], (*c)(int);\n",
              "m:A g:a g:b g:c ");
    has_names("typedef struct s { int x : 3, y; } t; enum { P = 1, Q };\n",
              "f:s.x f:s.y g:t e:P e:Q ");
    has_names("static const struct p t[] = { { 1 }, { 2 } };\n", "s:t ");
    has_names("struct s *f(int n) { int i = 0, j; char b[4] = \"}\"; n * 2; return g(i); }\n",
              "f() l:f.j l:f.b ");
    has_names("struct __attribute__((packed)) s { char c; };\n", "f:s.c ");
}

TEST(definitions_are_found_in_cxx)
{
    has_names("namespace n { template <class T = int> class c : public d { public:\n"
              "c() : x{1}, y(2) {} int get() const noexcept(true) { return x; } int x{0}; }; }\n",
              "c() get() f:c.x ");
    has_names("extern \"C\" { const char *s = R\"x(\" } )x\"; long n = 1'000; void f() {} }\n",
              "f() g:s g:n ");
    has_names("constexpr std::array<int, 2> t{1, 2};\n", "s:t ");
}

TEST(the_arms_of_a_conditional_may_open_the_same_brace)
{
    has_names("void f() {\n#if A\nif (a) {\n#else\nif (b) {\n#endif\n}}\nvoid g() {}\n",
              "f() g() ");
    has_names("#if 0\nit's prose\n#endif\nvoid f() {}\n", "f() ");
}

static void append_soup(struct buffer *text, struct rng *rng, const char *const *gaps,
                        uint32_t count)
{
    static const char *const pieces[] = {"{", "}", "(", ")", "[", "]",  ";",      ",",    "=",
                                         ":", "<", ">", "*", "x", "if", "struct", "enum", "else"};
    struct rng layout = {rng->state ^ count};

    for (uint64_t left = rng_below(rng, 60); left--;)
        buffer_printf(text, "%s%s", pieces[rng_below(rng, COUNT_OF(pieces))],
                      gaps[rng_below(&layout, count)]);
    lines_normalise(text);
}

TEST(any_text_gives_an_outline_that_covers_its_tokens)
{
    static const char *const gaps[] = {" ",          "\n#if\n", "\n#else\n", "\n#endif\n", "\n#\n",
                                       "\n#define ", "\\\n",    "\"",        "R\"",        "/*",
                                       "*/",         "\n",      " ",         " "};
    struct rng rng = {1};

    for (int round = 0; round < 20000; round++) {
        struct outline outline = {0};
        struct buffer text = {0};

        append_soup(&text, &rng, gaps, COUNT_OF(gaps));
        outline_read(&outline, buffer_bytes(&text));
        for (uint32_t i = 0; i < outline.tokens.count; i++) {
            struct range own = outline_statement(&outline, i)->tokens;

            assert_in_range(i, own.first, own.first + own.count - 1);
        }
        array_each(definition, &outline.definitions)
            assert_in_range(definition->own.first + definition->own.count, 1, outline.tokens.count);
        outline_free(&outline);
        buffer_free(&text);
    }
}

/* Applying the hunks to the old tokens must give the new ones. Returns how many there are. */
static uint32_t check_revision(const struct buffer *before, const struct buffer *after)
{
    token_array old = {0}, new = {0};
    hunk_array hunks = {0};
    uint32_t from = 0, to = 0;

    tokens_read(buffer_bytes(before), &old);
    tokens_read(buffer_bytes(after), &new);
    revised_tokens(&old, &new, &hunks);
    array_push(&hunks, {{old.count, 0}, {new.count, 0}});
    array_each(hunk, &hunks) {
        assert_int_equal(tokens_hash(&old, (struct range){from, hunk->removed.first - from}),
                         tokens_hash(&new, (struct range){to, hunk->added.first - to}));
        from = hunk->removed.first + hunk->removed.count;
        to = hunk->added.first + hunk->added.count;
    }

    uint32_t count = hunks.count - 1;

    array_free(&hunks);
    array_free(&old);
    array_free(&new);
    return count;
}

TEST(layout_is_never_a_revision_and_anything_else_always_is)
{
    static const char *const gaps[] = {" ", "\n", " /* a\nb */ ", " // c\r\n", "\n\n\t"};

    for (uint64_t seed = 1; seed < 1500; seed++) {
        struct buffer one = {0}, same = {0}, other = {0};

        append_soup(&one, &(struct rng){seed}, gaps, 2);
        append_soup(&same, &(struct rng){seed}, gaps, COUNT_OF(gaps));
        append_soup(&other, &(struct rng){seed + 1}, gaps, 2);
        assert_int_equal(check_revision(&one, &same), 0);
        buffer_append(&other, same.data, same.size);
        check_revision(&one, &other);
        buffer_free(&one);
        buffer_free(&same);
        buffer_free(&other);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(definitions_are_found_in_c),
        cmocka_unit_test(definitions_are_found_in_cxx),
        cmocka_unit_test(the_arms_of_a_conditional_may_open_the_same_brace),
        cmocka_unit_test(any_text_gives_an_outline_that_covers_its_tokens),
        cmocka_unit_test(layout_is_never_a_revision_and_anything_else_always_is),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
