/*
 * A source file as statements, functions and definitions, found from its tokens alone.
 *
 * The program map knows only the lines that have code, and only in the version that was built. The
 * outline says what the others are. It is a guess where macros hide the syntax, so whatever the map
 * has for a line comes first.
 */
#ifndef GIMLET_PATCHMAP_MARKS_OUTLINE_H
#define GIMLET_PATCHMAP_MARKS_OUTLINE_H

#include "common/base/table.h"
#include "patchmap/marks/tokens.h"

enum statement_kind {
    STATEMENT_CODE,    /* with an initialiser, a local variable's declaration is code too */
    STATEMENT_CONTROL, /* if (...), for (...) and their kin, without the body */
    STATEMENT_HEADING, /* of a function's definition */
    STATEMENT_DECLARATION,
    STATEMENT_LABEL,
    STATEMENT_FRAME, /* a brace, else or do */
    STATEMENT_MACRO,
    STATEMENT_CONDITIONAL, /* #if, #else and their kin */
    STATEMENT_DIRECTIVE,   /* any other, #endif included */
};

struct statement {
    enum statement_kind kind;
    struct range tokens; /* directives in the middle of it included */
    uint32_t body;       /* the function that it is part of, or NONE */
    struct range definitions;
};

struct body {
    uint32_t name;       /* token, or NONE */
    uint32_t heading;    /* statement */
    struct range tokens; /* from the heading to the closing brace */
};

enum definition_kind {
    DEFINITION_MACRO,
    DEFINITION_ENUMERATOR,
    DEFINITION_STATIC, /* a type, or a variable that only its own unit can name */
    DEFINITION_GLOBAL,
    DEFINITION_LOCAL, /* only what no statement shows: arrays, statics, and those not initialised */
    DEFINITION_MEMBER,
    DEFINITION_DEFAULTS, /* the parameters of a function that has default arguments */
};

struct definition {
    enum definition_kind kind;
    uint32_t name;          /* token */
    uint32_t owner;         /* token: the name of a local's function or a member's type, or NONE */
    struct range type, own; /* tokens: those that it shares with others, and the rest */
};

/* From an #if or #else to the directive that ends it. */
struct arm_range {
    struct range tokens;
    uint32_t next; /* the following arm of the same #if, or NONE */
    bool has_code;
};

/* A zeroed one is empty. */
struct outline {
    token_array tokens;
    ARRAY(struct statement) statements;
    ARRAY(struct body) bodies;
    ARRAY(struct definition) definitions;
    ARRAY(struct arm_range) arms;
    struct table first_uses; /* a word's hash -> token */
};

/* `text` is normalised, and must outlive the outline. */
void outline_read(struct outline *outline, struct bytes text);
void outline_free(struct outline *outline);

static inline const struct statement *outline_statement(const struct outline *outline,
                                                        uint32_t token)
{
    return &outline->statements.items[outline->tokens.items[token].statement];
}

static inline bool statement_is_code(const struct statement *statement)
{
    return statement->kind <= STATEMENT_HEADING;
}

/* The lines that some tokens span. There must be at least one. */
struct range outline_lines(const struct outline *outline, struct range tokens);
/* The tokens that start on a line. */
struct range outline_tokens_on(const struct outline *outline, uint32_t line);

#endif
