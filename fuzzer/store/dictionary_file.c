#include "fuzzer/store/dictionary_file.h"

#include <ctype.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/protocol.h"

static unsigned hex_value(uint8_t digit)
{
    return isdigit(digit) ? digit - (unsigned)'0' : (digit | 0x20U) - 'a' + 10;
}

/* Each of these returns what is wrong with the line, or NULL. */

static const char *unescape(struct bytes text, struct buffer *token)
{
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t *at = text.data + i;
        size_t left = text.size - i;

        if (*at != '\\') {
            buffer_append_byte(token, *at);
        } else if (left > 1 && (at[1] == '\\' || at[1] == '"')) {
            buffer_append_byte(token, text.data[++i]);
        } else if (left > 3 && at[1] == 'x' && isxdigit(at[2]) && isxdigit(at[3])) {
            buffer_append_byte(token, (uint8_t)(hex_value(at[2]) << 4 | hex_value(at[3])));
            i += 3;
        } else if (left > 1 && (at[1] == 'n' || at[1] == 'r' || at[1] == 't')) {
            buffer_append_byte(token, at[1] == 'n' ? '\n' : at[1] == 'r' ? '\r' : '\t');
            i++;
        } else {
            return "a backslash must start \\\\, \\\", \\n, \\r, \\t or \\xHH";
        }
    }
    _Static_assert(TOKEN_SIZE == 128, "the message states it");
    return token->size > TOKEN_SIZE ? "the value is longer than the limit of 128 bytes" : NULL;
}

/* Both tools take the last quote of the line as the end, so a value may hold bare ones. */
static size_t closing_quote(struct bytes line, size_t opening)
{
    if (line.data[line.size - 1] == '"' && line.size - 1 > opening)
        return line.size - 1;
    for (size_t i = opening + 1; i < line.size; i += 1U + (line.data[i] == '\\')) {
        struct bytes rest = text_trim((struct bytes){line.data + i + 1, line.size - i - 1});

        if (line.data[i] == '"')
            return rest.size && rest.data[0] == '#' ? i : 0;
    }
    return 0;
}

static const char *parse_line(struct bytes line, struct buffer *token)
{
    const uint8_t *quote = memchr(line.data, '"', line.size);

    if (!quote)
        return "expected \"value\" or name=\"value\", in straight double quotes";

    size_t opening = (size_t)(quote - line.data), closing = closing_quote(line, opening);

    if (!closing)
        return "the line must end with the value's closing quote";
    return unescape((struct bytes){quote + 1, closing - opening - 1}, token);
}

static int report_bad_lines(const struct error *first, unsigned bad, unsigned good,
                            const struct notices *notices, struct error *error)
{
    if (bad && !good)
        return error_set(error, "%s", first->message);
    if (bad == 1)
        notice(notices, "%s; skipping that line", first->message);
    else if (bad)
        notice(notices, "%s; skipping that line and %u more", first->message, bad - 1);
    return 0;
}

int dictionary_parse(struct bytes text, const char *name, struct interned *tokens,
                     const struct notices *notices, struct error *error)
{
    struct buffer token = {0};
    struct bytes line;
    struct error first;
    unsigned bad = 0, good = 0;
    int status = 0;

    for (unsigned number = 1; status == 0 && text_next_line(&text, &line); number++) {
        line = text_trim(line);
        if (!line.size || line.data[0] == '#')
            continue;
        buffer_clear(&token);

        const char *problem = parse_line(line, &token);

        good += !problem;
        if (problem && !bad++)
            error_format(&first, "%s:%u: %s", name, number, problem);
        if (!problem && token.size &&
            intern_bytes(tokens, token.data, token.size) >= DICTIONARY_TOKEN_LIMIT)
            status = error_set(error, "%s:%u: the dictionary is past the limit of %d values", name,
                               number, DICTIONARY_TOKEN_LIMIT);
    }
    buffer_free(&token);
    return status < 0 ? -1 : report_bad_lines(&first, bad, good, notices, error);
}

int dictionary_read(const char *path, struct interned *tokens, const struct notices *notices,
                    struct error *error)
{
    struct buffer text = {0};
    int status = file_read(path, DICTIONARY_FILE_LIMIT, &text, error);

    if (status == 0) {
        text_decode(&text);
        status = dictionary_parse(buffer_bytes(&text), path, tokens, notices, error);
    }
    buffer_free(&text);
    return status;
}
