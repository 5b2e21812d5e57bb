#include "harness/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"

static bool starts_word(const char *name, size_t at)
{
    if (!at)
        return true;

    unsigned char before = (unsigned char)name[at - 1], here = (unsigned char)name[at];

    if (!isalpha(before) || !isalpha(here))
        return true;
    return isupper(here) && (islower(before) || islower((unsigned char)name[at + 1]));
}

static bool has_word(const char *name, const char *word, size_t length)
{
    for (size_t at = 0; name[at]; at++)
        if (strncasecmp(name + at, word, length) == 0 && starts_word(name, at + length) &&
            (length >= 4 || starts_word(name, at)))
            return true;
    return false;
}

bool name_has(const char *name, const char *words)
{
    for (size_t length; *words; words += length + (words[length] != '\0')) {
        length = strcspn(words, " ");
        if (has_word(name, words, length))
            return true;
    }
    return false;
}

char *name_in_snake_case(const char *name)
{
    struct buffer text = {0};

    for (size_t at = 0; name[at]; at++) {
        if (at && isalpha((unsigned char)name[at - 1]) && isalpha((unsigned char)name[at]) &&
            starts_word(name, at))
            buffer_append_byte(&text, '_');
        buffer_append_byte(&text, (uint8_t)tolower((unsigned char)name[at]));
    }
    return text.data ? (char *)text.data : string_copy("");
}

char *name_noun(const char *name)
{
    char *words = name_in_snake_case(name), *rest = words;
    const char *noun = "object";

    for (const char *word; (word = strsep(&rest, "_ *0123456789"));)
        if (strlen(word) > 2 && !name_has(word, "ptr type struct union const def"))
            noun = word;

    char *copy = string_copy(noun);

    free(words);
    return copy;
}

static bool is_identifier_byte(uint8_t byte)
{
    return isalnum(byte) || byte == '_' || byte >= 0x80;
}

bool next_identifier(struct bytes *rest, struct bytes *identifier)
{
    size_t start = 0, end;

    while (start < rest->size && !is_identifier_byte(rest->data[start]))
        start++;
    for (end = start; end < rest->size && is_identifier_byte(rest->data[end]);)
        end++;
    *identifier = (struct bytes){rest->data + start, end - start};
    *rest = (struct bytes){rest->data + end, rest->size - end};
    return end > start;
}
