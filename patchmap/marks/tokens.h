/* The lexemes of a source file in the form that outlines and diffs work on. */
#ifndef GIMLET_PATCHMAP_MARKS_TOKENS_H
#define GIMLET_PATCHMAP_MARKS_TOKENS_H

#include <stdbool.h>
#include <string.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

enum token_kind {
    TOKEN_WORD,
    TOKEN_LITERAL,
    TOKEN_SYMBOL,
    TOKEN_END, /* of a directive; it has no text */
};

struct c_token {
    const char *text; /* in the source; no zero ends it */
    uint64_t hash;    /* equal for tokens that mean the same; a word's is hash_text() of it */
    uint32_t size, line;
    uint8_t kind;
    bool in_directive;
    /* Left to the outline. */
    uint32_t statement, arm;
    uint32_t next_use; /* the next token that is the same word, or NONE */
};

typedef ARRAY(struct c_token) token_array;

/* `text` is normalised, and must outlive the tokens. */
void tokens_read(struct bytes text, token_array *tokens);
uint64_t tokens_hash(const token_array *tokens, struct range part);

static inline bool token_is(const struct c_token *token, const char *text)
{
    return token->size == strlen(text) && memcmp(token->text, text, token->size) == 0;
}

/* `list` has a space after each word. */
bool token_among(const struct c_token *token, const char *list);

#endif
