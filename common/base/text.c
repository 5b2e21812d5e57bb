#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);

    return length >= wanted && strcmp(text + length - wanted, suffix) == 0;
}

static void append_utf8(struct buffer *out, uint32_t code)
{
    static const uint8_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_append_byte(out, (uint8_t)(lead[tail] | code >> (6 * tail)));
    while (tail--)
        buffer_append_byte(out, (uint8_t)(0x80 | (code >> (6 * tail) & 0x3f)));
}

static void decode_utf16(struct buffer *text, size_t high_byte)
{
    struct buffer out = {0};
    uint32_t pending = 0;

    for (size_t at = 2; at + 1 < text->size; at += 2) {
        uint32_t unit = (uint32_t)text->data[at + high_byte] << 8 | text->data[at + 1 - high_byte];

        if (unit >> 10 == 0x36)
            pending = 0x10000 + ((unit & 0x3ff) << 10);
        else
            append_utf8(&out, unit >> 10 == 0x37 ? pending + (unit & 0x3ff) : unit);
    }
    buffer_free(text);
    *text = out;
}

void text_decode(struct buffer *text)
{
    const char *start = buffer_text(text);

    if (text_starts_with(start, "\xef\xbb\xbf"))
        buffer_assign(text, (struct bytes){text->data + 3, text->size - 3});
    else if (text_starts_with(start, "\xff\xfe"))
        decode_utf16(text, 1);
    else if (text_starts_with(start, "\xfe\xff"))
        decode_utf16(text, 0);
}

bool text_next_line(struct bytes *rest, struct bytes *line)
{
    size_t end = 0;

    if (!rest->size)
        return false;
    while (end < rest->size && rest->data[end] != '\n' && rest->data[end] != '\r')
        end++;
    *line = (struct bytes){rest->data, end};
    if (end < rest->size && rest->data[end] == '\r')
        end++;
    if (end < rest->size && rest->data[end] == '\n')
        end++;
    rest->data += end;
    rest->size -= end;
    return true;
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct bytes text_trim(struct bytes text)
{
    while (text.size && is_space(text.data[0]))
        text.data++, text.size--;
    while (text.size && is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

/* The length of the printable character that starts here, or 0. */
static size_t printable_length(const uint8_t *at, size_t size)
{
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};

    if (at[0] < 0x80)
        return (at[0] >= ' ' && at[0] != 0x7f) || at[0] == '\n' || at[0] == '\t';

    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    uint32_t code = at[0] & (0x7fU >> length);

    if (at[0] < 0xc0 || at[0] > 0xf4 || length > size)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }

    bool forbidden = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;

    return code >= least[length] && code <= 0x10ffff && !forbidden ? length : 0;
}

void text_append_printable(struct buffer *out, struct bytes text)
{
    buffer_append(out, "", 0);
    for (size_t at = 0; at < text.size;) {
        size_t length = printable_length(text.data + at, text.size - at);

        if (length)
            buffer_append(out, text.data + at, length);
        else
            buffer_printf(out, "\\x%02x", text.data[at]);
        at += length ? length : 1;
    }
}

char *text_printable(const char *text)
{
    struct buffer out = {0};

    text_append_printable(&out, text_bytes(text));
    return (char *)out.data;
}

void text_append_shell_word(struct buffer *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+.,/:@%=";

    if (*word && !word[strspn(word, plain)]) {
        buffer_append_text(out, word);
        return;
    }
    buffer_append_byte(out, '\'');
    for (; *word; word++) {
        if (*word == '\'')
            buffer_append_text(out, "'\\''");
        else
            buffer_append_byte(out, (uint8_t)*word);
    }
    buffer_append_byte(out, '\'');
}

void text_split_words(const char *text, enum quoting quoting, string_array *words)
{
    while (*(text += strspn(text, " \t\r\n\f\v"))) {
        struct buffer word = {0};

        buffer_append(&word, "", 0);
        for (char quote = '\0'; *text && (quote || !isspace((uint8_t)*text)); text++) {
            if (*text == '\\' && text[1] && (quote != '\'' || quoting == QUOTING_OF_GCC))
                buffer_append_byte(&word, (uint8_t) * ++text);
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? '\0' : *text;
            else
                buffer_append_byte(&word, (uint8_t)*text);
        }
        array_push(words, (char *)word.data);
    }
}
