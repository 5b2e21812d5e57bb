/*
 * A source file as one row of lexemes, with no preprocessor and so with no build.
 *
 * Every arm of an #if is there, one after the other. The macros follow the rest, each written like
 * a function: name, parameters, and its replacement in braces. LEX_END stands before and after.
 * The partner of an opening bracket is the one that closes it, and that of a LEX_ARM is the first
 * lexeme after its #endif. A partner always lies further on, or is NONE.
 */
#ifndef GIMLET_CLASSIFIER_CODE_H
#define GIMLET_CLASSIFIER_CODE_H

#include "common/base/memory.h"
#include "common/csource/lexer.h"

enum {
    CODE_SIZE_LIMIT = 16 << 20,
    /* Of brackets, of statements and of #if, each. */
    CODE_NESTING_LIMIT = 256,
};

/* #pragma gimlet WORD */
struct code_pragma {
    struct lexeme word;
    uint32_t next; /* the lexeme that follows it */
};

typedef ARRAY(struct lexeme) lexeme_array;

struct code {
    struct bytes text;
    lexeme_array lexemes;
    uint32_t first_macro;
    ARRAY(struct code_pragma) pragmas;
};

/* Lexemes from `first` up to, but without, `end`. */
struct span {
    uint32_t first, end;
};

/* The text must outlive the code, which needs code_free() after an error too. */
int code_read(struct code *code, struct bytes text, struct error *error);
void code_free(struct code *code);

bool code_spells(const struct code *code, const struct lexeme *lexeme, const char *text);
bool code_same(const struct code *code, uint32_t a, uint32_t b);

static inline uint8_t code_kind(const struct code *code, uint32_t at)
{
    return code->lexemes.items[at].kind;
}

static inline struct bytes code_text(const struct code *code, uint32_t at)
{
    const struct lexeme *lexeme = &code->lexemes.items[at];
    struct bytes text = {code->text.data + lexeme->offset, lexeme->size};

    return text;
}

static inline bool code_is(const struct code *code, uint32_t at, const char *text)
{
    return code_spells(code, &code->lexemes.items[at], text);
}

/* What follows a lexeme and all that it encloses. Never goes past the last LEX_END. */
static inline uint32_t code_after(const struct code *code, uint32_t at)
{
    const struct lexeme *lexeme = &code->lexemes.items[at];

    if (lexeme->partner != NONE)
        return lexeme->partner + (lexeme->kind != LEX_ARM);
    return at + (at + 1 < code->lexemes.count);
}

/* `at` is each lexeme of the span that no bracket in the span encloses. */
#define span_each(at, code, span)                                                                  \
    for (uint32_t at = (span).first; at < (span).end; at = code_after(code, at))

#endif
