#include "patchmap/marks/tokens.h"

#include "common/base/hash.h"
#include "common/csource/lexer.h"

bool token_among(const struct c_token *token, const char *list)
{
    while (*list) {
        size_t size = strcspn(list, " ");

        if (size == token->size && memcmp(list, token->text, size) == 0)
            return true;
        list += size + 1;
    }
    return false;
}

static enum token_kind kind_of(const struct lexeme *lexeme, const char *text)
{
    if (lexeme->kind == LEX_NUMBER || lexeme->kind == LEX_STRING || lexeme->kind == LEX_CHARACTER)
        return TOKEN_LITERAL;
    return lexer_is_word_byte((uint8_t)*text) ? TOKEN_WORD : TOKEN_SYMBOL;
}

/* `directive` is the index of its first token, or NONE outside one. */
static void add_token(token_array *tokens, struct c_token token, uint32_t directive)
{
    token.in_directive = directive != NONE;
    token.hash = hash_bytes(token.text, token.size);
    /* The one place where a space matters: it keeps a macro from having parameters. */
    if (token.in_directive && tokens->count == directive + 3 && *token.text == '(' &&
        lexer_is_word_byte((uint8_t)token.text[-1]))
        token.hash++;
    array_push(tokens, token);
}

static void end_directive(token_array *tokens)
{
    uint32_t line = tokens->items[tokens->count - 1].line;

    array_push(tokens, {"", .line = line, .kind = TOKEN_END, .in_directive = true});
}

void tokens_read(struct bytes text, token_array *tokens)
{
    struct lexer lexer = {.text = text};
    uint32_t directive = NONE;

    for (struct lexeme next; (next = lexer_next(&lexer)).kind != LEX_END;) {
        const char *start = (const char *)text.data + next.offset;
        struct c_token token = {start, .size = next.size, .line = next.position.line,
                                .kind = (uint8_t)kind_of(&next, start)};

        if (next.starts_line && directive != NONE)
            end_directive(tokens);
        if (next.starts_line)
            directive = next.kind == '#' ? tokens->count : NONE;
        /* It may close two templates. */
        if (token_is(&token, ">>")) {
            token.size = 1;
            add_token(tokens, token, directive);
            token.text++;
        }
        add_token(tokens, token, directive);
    }
    if (directive != NONE)
        end_directive(tokens);
}

uint64_t tokens_hash(const token_array *tokens, struct range part)
{
    uint64_t hash = 0;

    range_each(i, part)
        hash = hash_combine(hash, tokens->items[i].hash);
    return hash;
}
