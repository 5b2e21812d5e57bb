/* What an expression looks like: the kind of its value, or of the test that it makes. */
#ifndef GIMLET_CLASSIFIER_PHRASE_H
#define GIMLET_CLASSIFIER_PHRASE_H

#include "classifier/code.h"
#include "classifier/lexicon.h"

/* Code, with the classes of its words. */
struct reading {
    const struct code *code;
    uint32_t *classes; /* by lexeme */
};

void reading_init(struct reading *reading, const struct code *code, const struct lexicon *lexicon);
void reading_free(struct reading *reading);

enum value_kind {
    VALUE_NONE,
    VALUE_NULL,
    VALUE_ZERO,
    VALUE_ONE,
    VALUE_NUMBER,
    VALUE_NEGATIVE,
    VALUE_FALSE,
    VALUE_TRUE,
    VALUE_TEXT,    /* a string or a character */
    VALUE_FAILURE, /* a constant named like an error, or an expression with one */
    VALUE_ABSENCE, /* one named like NO_THING, which need not be an error */
    VALUE_SUCCESS,
    VALUE_END,
    VALUE_LIMIT,
    VALUE_CONSTANT,
    VALUE_STATUS, /* a variable named like a status or an error */
    VALUE_VARIABLE,
    VALUE_FAILING_CALL,
    VALUE_EMPTY_CALL, /* with no arguments, which is often an empty object */
    VALUE_CALL,
    VALUE_EXPRESSION,
    VALUE_KINDS,
};

extern const char *const value_names[VALUE_KINDS];

struct value {
    uint8_t kind;
    uint32_t name;   /* the last word of a variable, a constant or a callee; else NONE */
    uint32_t target; /* the last word of what it is assigned to; else NONE */
    uint64_t hash;   /* of its lexemes, without casts and outer parentheses */
};

#define NO_VALUE ((struct value){VALUE_NONE, NONE, NONE, 0})

struct value value_of(const struct reading *reading, struct span expression);

static inline bool value_is_call(struct value value)
{
    return value.kind >= VALUE_FAILING_CALL && value.kind <= VALUE_CALL;
}

/* Opposites are neighbours, so flipping the lowest bit negates. */
enum test_relation {
    TEST_IS,
    TEST_NOT,
    TEST_EQUAL,
    TEST_UNEQUAL,
    TEST_BELOW,
    TEST_AT_LEAST,
    TEST_ABOVE,
    TEST_AT_MOST,
};

enum {
    TESTS_LIMIT = 4
};

/* A condition's first few clauses. */
struct condition {
    uint8_t join; /* LEX_AND, LEX_OR, or LEX_END for one clause */
    uint32_t count;
    struct test {
        uint8_t relation;
        struct value subject, bound;
    } tests[TESTS_LIMIT];
};

struct condition condition_of(const struct reading *reading, struct span expression, bool negated);

/* The first `kind` that no bracket in the span encloses, or NONE. */
uint32_t span_find(const struct code *code, struct span span, uint8_t kind);

#endif
