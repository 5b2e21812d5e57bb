/* The functions and branches of a source file. Training, scanning and compiling all use this. */
#ifndef GIMLET_CLASSIFIER_SURVEY_H
#define GIMLET_CLASSIFIER_SURVEY_H

#include "classifier/code.h"

enum branch_kind {
    BRANCH_IF,
    BRANCH_ELSE_IF,
    BRANCH_ELSE,
};

/* A function or a macro. */
struct routine {
    struct span type;
    uint32_t name;
    struct span parameters, body; /* without their brackets */
    bool is_macro;
};

struct branch {
    uint8_t kind;
    bool is_innermost;
    bool in_loop;
    uint32_t keyword;      /* its `if`, or the `else` of a BRANCH_ELSE */
    struct span condition; /* for an `else`, that of the `if` before it */
    struct span body;      /* with its braces */
    uint32_t routine;      /* these three may be NONE */
    uint32_t outer;        /* the branch whose body holds it */
    uint32_t previous;     /* in its chain */
};

struct survey {
    struct code code;
    ARRAY(struct routine) routines;
    ARRAY(struct branch) branches; /* in the order of their keywords among the lexemes */
};

/* The text must outlive the survey, which needs survey_free() after an error too. */
int survey_read(struct survey *survey, struct bytes text, struct error *error);
void survey_free(struct survey *survey);

/* Where the statement that starts at `at` ends. Always further on, but at the last LEX_END. */
uint32_t survey_statement_end(const struct code *code, uint32_t at);

const char *branch_kind_name(enum branch_kind kind);
/* The name of the function or macro that holds it, which is empty if none does. */
struct bytes branch_function(const struct survey *survey, const struct branch *branch);

static inline struct position branch_position(const struct survey *survey,
                                              const struct branch *branch)
{
    return survey->code.lexemes.items[branch->keyword].position;
}

#endif
