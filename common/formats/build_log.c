#include "common/formats/build_log.h"

#include <stdlib.h>
#include <string.h>

void build_log_write(const char *folder, char *const *arguments, struct buffer *record)
{
    size_t count = 0;

    while (arguments[count])
        count++;
    buffer_printf(record, "%zu", count + 1);
    buffer_append_byte(record, 0);
    buffer_append(record, folder, strlen(folder) + 1);
    for (; *arguments; arguments++)
        buffer_append(record, *arguments, strlen(*arguments) + 1);
}

static const char *next_word(struct bytes *rest)
{
    const uint8_t *word = rest->data, *end = rest->size ? memchr(word, 0, rest->size) : NULL;

    if (!end)
        return NULL;
    *rest = (struct bytes){end + 1, rest->size - (size_t)(end + 1 - word)};
    return (const char *)word;
}

bool build_log_next(struct bytes *rest, string_array *words)
{
    const char *word = next_word(rest);
    unsigned long left = word ? strtoul(word, NULL, 10) : 0;

    if (!left)
        return false;
    for (; left && (word = next_word(rest)); left--)
        array_push(words, string_copy(word));
    return !left;
}
