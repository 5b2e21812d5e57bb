#include "common/csource/lexer.h"

#include <string.h>

#include "common/base/memory.h"

enum {
    RAW_DELIMITER_LIMIT = 16
};

struct spelling {
    char text[10];
    uint8_t kind;
};

static const struct spelling keywords[] = {
    {"if", LEX_IF},         {"else", LEX_ELSE},
    {"for", LEX_LOOP},      {"while", LEX_LOOP},
    {"do", LEX_DO},         {"switch", LEX_SWITCH},
    {"case", LEX_CASE},     {"default", LEX_CASE},
    {"try", LEX_TRY},       {"catch", LEX_CATCH},
    {"return", LEX_RETURN}, {"co_return", LEX_RETURN},
    {"goto", LEX_GOTO},     {"continue", LEX_CONTINUE},
    {"break", LEX_BREAK},   {"throw", LEX_THROW},
    {"and", LEX_AND},       {"or", LEX_OR},
    {"not", '!'},
};

static const struct spelling pairs[] = {
    {"==", LEX_EQUAL},    {"!=", LEX_UNEQUAL},  {"<=", LEX_AT_MOST},  {">=", LEX_AT_LEAST},
    {"&&", LEX_AND},      {"||", LEX_OR},       {"->", LEX_ARROW},    {"::", LEX_SCOPE},
    {"<<", LEX_OPERATOR}, {">>", LEX_OPERATOR}, {"++", LEX_OPERATOR}, {"--", LEX_OPERATOR},
    {"+=", LEX_OPERATOR}, {"-=", LEX_OPERATOR}, {"*=", LEX_OPERATOR}, {"/=", LEX_OPERATOR},
    {"|=", LEX_OPERATOR}, {"&=", LEX_OPERATOR}, {"^=", LEX_OPERATOR}, {"##", LEX_OPERATOR},
    {"%=", LEX_OPERATOR},
};

/* -1 past the end. */
static int peek(const struct lexer *lexer, uint32_t ahead)
{
    return lexer->at + ahead < lexer->text.size ? lexer->text.data[lexer->at + ahead] : -1;
}

static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

bool lexer_is_word_byte(int byte)
{
    return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || is_digit(byte) || byte == '_' ||
           byte == '$' || byte >= 0x80;
}

static bool ends_line(int byte)
{
    return byte == '\n' || byte == '\r' || byte < 0;
}

/* Passes one byte, or both of a CRLF. */
static void advance(struct lexer *lexer)
{
    int byte = peek(lexer, 0);

    if (byte < 0)
        return;
    lexer->at += byte == '\r' && peek(lexer, 1) == '\n' ? 2 : 1;
    if (ends_line(byte)) {
        lexer->lines_passed++;
        lexer->line_start = lexer->at;
    }
}

/* Like GCC, allows spaces between the backslash and the end of the line. */
static bool skip_splice(struct lexer *lexer)
{
    uint32_t ahead = 1;

    if (peek(lexer, 0) != '\\')
        return false;
    while (peek(lexer, ahead) == ' ' || peek(lexer, ahead) == '\t')
        ahead++;
    if (!ends_line(peek(lexer, ahead)))
        return false;
    lexer->at += ahead;
    advance(lexer);
    return true;
}

static bool skip_comment(struct lexer *lexer)
{
    if (peek(lexer, 0) != '/' || (peek(lexer, 1) != '/' && peek(lexer, 1) != '*'))
        return false;
    if (peek(lexer, 1) == '/') {
        while (!ends_line(peek(lexer, 0)))
            if (!skip_splice(lexer))
                lexer->at++;
        return true;
    }
    lexer->at += 2;
    while (peek(lexer, 0) >= 0 && (peek(lexer, 0) != '*' || peek(lexer, 1) != '/'))
        advance(lexer);
    advance(lexer);
    advance(lexer);
    return true;
}

static void skip_space(struct lexer *lexer)
{
    for (int byte; (byte = peek(lexer, 0)) >= 0;) {
        if (byte <= ' ') {
            lexer->in_line &= !ends_line(byte);
            advance(lexer);
        } else if (!skip_splice(lexer) && !skip_comment(lexer)) {
            return;
        }
    }
}

/* An apostrophe in the prose of an #error or #if 0 must not swallow more than its line. */
static uint8_t take_quoted(struct lexer *lexer)
{
    int quote = peek(lexer, 0);

    lexer->at++;
    while (!ends_line(peek(lexer, 0)) && peek(lexer, 0) != quote)
        if (!skip_splice(lexer))
            lexer->at += peek(lexer, 0) == '\\' ? 2 : 1;
    lexer->at += peek(lexer, 0) == quote;
    return quote == '"' ? LEX_STRING : LEX_CHARACTER;
}

static uint8_t take_raw_string(struct lexer *lexer)
{
    char ending[RAW_DELIMITER_LIMIT + 2] = ")";
    uint32_t size = 1;

    for (; peek(lexer, size) != '('; size++) {
        if (size > RAW_DELIMITER_LIMIT || peek(lexer, size) <= ' ')
            return take_quoted(lexer);
        ending[size] = (char)peek(lexer, size);
    }
    ending[size++] = '"';

    const uint8_t *rest = lexer->text.data + lexer->at + size;
    const uint8_t *found = memmem(rest, lexer->text.size - lexer->at - size, ending, size);
    size_t end = found ? (size_t)(found - lexer->text.data) + size : lexer->text.size;

    while (lexer->at < end)
        advance(lexer);
    return LEX_STRING;
}

static uint8_t take_number(struct lexer *lexer)
{
    for (int last = 0, byte;; last = byte | 0x20, lexer->at++) {
        byte = peek(lexer, 0);

        bool is_sign = (byte == '+' || byte == '-') && (last == 'e' || last == 'p');
        bool is_separator = byte == '\'' && lexer_is_word_byte(peek(lexer, 1));

        if (!lexer_is_word_byte(byte) && byte != '.' && !is_sign && !is_separator)
            return LEX_NUMBER;
    }
}

static bool is_encoding_prefix(const uint8_t *word, size_t size)
{
    return !size || (size == 1 && strchr("LuU", *word)) ||
           (size == 2 && memcmp(word, "u8", 2) == 0);
}

static uint8_t take_word(struct lexer *lexer)
{
    const uint8_t *word = lexer->text.data + lexer->at;
    size_t size = 0;

    for (; lexer_is_word_byte(peek(lexer, 0)); size++)
        lexer->at++;
    if (peek(lexer, 0) == '"' && word[size - 1] == 'R' && is_encoding_prefix(word, size - 1))
        return take_raw_string(lexer);
    if ((peek(lexer, 0) == '"' || peek(lexer, 0) == '\'') && is_encoding_prefix(word, size))
        return take_quoted(lexer);
    for (size_t i = 0; i < COUNT_OF(keywords) && size < sizeof keywords->text; i++)
        if ((uint8_t)*keywords[i].text == *word && !keywords[i].text[size] &&
            memcmp(keywords[i].text, word, size) == 0)
            return keywords[i].kind;
    return LEX_WORD;
}

static uint8_t take_punctuator(struct lexer *lexer)
{
    int first = peek(lexer, 0), second = peek(lexer, 1);

    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i].text[0] == first && pairs[i].text[1] == second) {
            lexer->at += 2;
            return pairs[i].kind;
        }
    lexer->at++;
    return (uint8_t)first;
}

static uint8_t take(struct lexer *lexer)
{
    int byte = peek(lexer, 0);

    if (byte < 0)
        return LEX_END;
    if (is_digit(byte) || (byte == '.' && is_digit(peek(lexer, 1))))
        return take_number(lexer);
    if (lexer_is_word_byte(byte))
        return take_word(lexer);
    return byte == '"' || byte == '\'' ? take_quoted(lexer) : take_punctuator(lexer);
}

struct lexeme lexer_next(struct lexer *lexer)
{
    skip_space(lexer);

    struct lexeme lexeme = {
        .offset = lexer->at,
        .position = {lexer->lines_passed + 1, lexer->at - lexer->line_start + 1},
        .partner = NONE,
        .starts_line = !lexer->in_line,
    };

    lexeme.kind = take(lexer);
    lexeme.size = lexer->at - lexeme.offset;
    lexer->in_line = true;
    return lexeme;
}
