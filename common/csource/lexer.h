/* C and C++ text as lexemes. Any bytes are accepted, and nothing is expanded. */
#ifndef GIMLET_COMMON_CSOURCE_LEXER_H
#define GIMLET_COMMON_CSOURCE_LEXER_H

#include <stdbool.h>

#include "common/base/buffer.h"

/* A punctuator of one character is its own kind. */
enum lexeme_kind {
    LEX_END = 0,
    LEX_WORD = 128,
    LEX_NUMBER,
    LEX_STRING,
    LEX_CHARACTER,
    LEX_EQUAL,
    LEX_UNEQUAL,
    LEX_AT_MOST,
    LEX_AT_LEAST,
    LEX_AND,
    LEX_OR,
    LEX_ARROW,
    LEX_SCOPE,
    LEX_OPERATOR, /* any other of several characters */
    LEX_IF,
    LEX_ELSE,
    LEX_LOOP, /* for, while */
    LEX_DO,
    LEX_SWITCH,
    LEX_CASE, /* default too */
    LEX_TRY,
    LEX_CATCH,
    LEX_RETURN,
    LEX_GOTO,
    LEX_BREAK,
    LEX_CONTINUE,
    LEX_THROW,
    LEX_ARM, /* never from the lexer: a parser may let it stand for #elif or #else */
};

/* As GCC counts them: both from 1, and columns in bytes. */
struct position {
    uint32_t line, column;
};

struct lexeme {
    uint32_t offset, size;
    struct position position;
    uint32_t partner; /* NONE; left to a parser, for matching brackets */
    uint8_t kind;
    bool starts_line; /* of those that backslashes have not joined */
};

/* Set `text`, which must be shorter than 4 GB, and zero the rest. */
struct lexer {
    struct bytes text;
    uint32_t at, lines_passed, line_start;
    bool in_line;
};

/* Returns LEX_END at the end, again and again. */
struct lexeme lexer_next(struct lexer *lexer);
/* Whether a byte can be part of an identifier. */
bool lexer_is_word_byte(int byte);

static inline int position_order(struct position a, struct position b)
{
    if (a.line != b.line)
        return a.line < b.line ? -1 : 1;
    return (a.column > b.column) - (a.column < b.column);
}

#endif
