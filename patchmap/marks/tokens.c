#include "patchmap/marks/tokens.h"

#include <ctype.h>

#include "common/base/hash.h"

struct lexer {
    const char *at, *end;
    uint32_t line;
    bool at_line_start;
    uint32_t directive; /* its first token, or NONE outside one */
    token_array *tokens;
};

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

static bool looking_at(const struct lexer *lexer, const char *text)
{
    size_t size = strlen(text);

    return (size_t)(lexer->end - lexer->at) >= size && memcmp(lexer->at, text, size) == 0;
}

static void advance_to(struct lexer *lexer, const char *to)
{
    for (; lexer->at < to; lexer->at++)
        lexer->line += *lexer->at == '\n';
}

static void advance_past(struct lexer *lexer, const char *closer, size_t size)
{
    const char *found = memmem(lexer->at, (size_t)(lexer->end - lexer->at), closer, size);

    advance_to(lexer, found ? found + size : lexer->end);
}

/* A quote that is never closed ends with its line, as one in #error or under #if 0 must. */
static void advance_in_line(struct lexer *lexer, char closer)
{
    while (lexer->at < lexer->end && *lexer->at != '\n' && *lexer->at != closer) {
        bool escapes = *lexer->at == '\\' && lexer->at + 1 < lexer->end &&
                       (closer != '\n' || lexer->at[1] == '\n');

        advance_to(lexer, lexer->at + 1 + escapes);
    }
    lexer->at += closer != '\n' && lexer->at < lexer->end && *lexer->at == closer;
}

static bool is_word_byte(char byte)
{
    return isalnum((uint8_t)byte) || byte == '_' || byte == '$' || (uint8_t)byte >= 0x80;
}

static void read_number(struct lexer *lexer)
{
    for (lexer->at++; lexer->at < lexer->end; lexer->at++) {
        char byte = *lexer->at, before = (char)tolower((uint8_t)lexer->at[-1]);
        bool is_sign = (byte == '+' || byte == '-') && (before == 'e' || before == 'p');
        bool is_separator =
            byte == '\'' && lexer->at + 1 < lexer->end && is_word_byte(lexer->at[1]);

        if (!is_word_byte(byte) && byte != '.' && !is_sign && !is_separator)
            return;
    }
}

/* At the quote of R"name( ... )name". */
static bool read_raw_string(struct lexer *lexer)
{
    char closer[20] = ")";
    const char *open = memchr(lexer->at, '(', MIN((size_t)(lexer->end - lexer->at), 18));

    if (!open)
        return false;

    size_t size = (size_t)(open - lexer->at);

    memcpy(closer + 1, lexer->at + 1, size - 1);
    closer[size] = '"';
    advance_past(lexer, closer, size + 1);
    return true;
}

static enum token_kind read_word(struct lexer *lexer)
{
    struct c_token word = {.text = lexer->at};

    while (lexer->at < lexer->end && is_word_byte(*lexer->at))
        lexer->at++;
    word.size = (uint32_t)(lexer->at - word.text);
    return looking_at(lexer, "\"") && token_among(&word, "R LR uR UR u8R ") &&
                   read_raw_string(lexer)
               ? TOKEN_LITERAL
               : TOKEN_WORD;
}

/* ">>" stays two tokens, since it may close two templates. */
static void read_symbol(struct lexer *lexer)
{
    char first = *lexer->at++, second = lexer->at < lexer->end ? *lexer->at : ' ';

    if (first && ((second == '=' && strchr("<>=!+-*/%&|^", first)) ||
                  (second == first && strchr("<+-&|:#", first)) || (first == '-' && second == '>')))
        lexer->at++;
}

static enum token_kind read_text(struct lexer *lexer)
{
    char first = *lexer->at;

    if (isdigit((uint8_t)first)) {
        read_number(lexer);
        return TOKEN_LITERAL;
    }
    if (first == '"' || first == '\'') {
        lexer->at++;
        advance_in_line(lexer, first);
        return TOKEN_LITERAL;
    }
    if (is_word_byte(first))
        return read_word(lexer);
    read_symbol(lexer);
    return TOKEN_SYMBOL;
}

static void read_token(struct lexer *lexer)
{
    struct c_token token = {.text = lexer->at, .line = lexer->line};

    if (lexer->at_line_start && *lexer->at == '#')
        lexer->directive = lexer->tokens->count;
    lexer->at_line_start = false;
    token.in_directive = lexer->directive != NONE;
    token.kind = (uint8_t)read_text(lexer);
    token.size = (uint32_t)(lexer->at - token.text);
    token.hash = hash_bytes(token.text, token.size);
    /* The one place where a space matters: it keeps a macro from having parameters. */
    if (token.in_directive && lexer->tokens->count == lexer->directive + 3 && *token.text == '(' &&
        is_word_byte(token.text[-1]))
        token.hash++;
    array_push(lexer->tokens, token);
}

static void end_line(struct lexer *lexer)
{
    if (lexer->directive != NONE) {
        uint32_t line = lexer->tokens->items[lexer->tokens->count - 1].line;

        array_push(lexer->tokens, {"", .line = line, .kind = TOKEN_END, .in_directive = true});
    }
    lexer->directive = NONE;
    lexer->at_line_start = true;
}

void tokens_read(struct bytes text, token_array *tokens)
{
    const char *start = (const char *)text.data;
    struct lexer lexer = {start, start + text.size, 1, true, NONE, tokens};

    while (lexer.at < lexer.end) {
        if (*lexer.at == '\n')
            end_line(&lexer);
        if (isspace((uint8_t)*lexer.at) || looking_at(&lexer, "\\\n")) {
            advance_to(&lexer, lexer.at + 1 + (*lexer.at == '\\'));
        } else if (looking_at(&lexer, "//")) {
            advance_in_line(&lexer, '\n');
        } else if (looking_at(&lexer, "/*")) {
            lexer.at += 2;
            advance_past(&lexer, "*/", 2);
        } else {
            read_token(&lexer);
        }
    }
    end_line(&lexer);
}

uint64_t tokens_hash(const token_array *tokens, struct range part)
{
    uint64_t hash = 0;

    range_each(i, part)
        hash = hash_combine(hash, tokens->items[i].hash);
    return hash;
}
