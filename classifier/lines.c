#include "classifier/lines.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

int lines_load(const char *path, struct buffer *text, struct error *error)
{
    if (file_read(path, LINES_SIZE_LIMIT, text, error) < 0)
        return -1;
    text_decode(text);
    return 0;
}

char *lines_trim(char *text)
{
    struct bytes trimmed = text_trim(text_bytes(text));
    char *start = text + (trimmed.data - (const uint8_t *)text);

    start[trimmed.size] = '\0';
    return start;
}

char *lines_word(char **rest)
{
    char *word = lines_trim(*rest), *end = word + strcspn(word, " \t");

    *rest = *end ? lines_trim(end + 1) : end;
    *end = '\0';
    return word;
}

uint32_t lines_number(const char *text)
{
    size_t digits = strspn(text, "0123456789");

    return digits <= 9 && !text[digits] ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static int read_line(char *line, line_reader *read, void *context, struct error *error)
{
    char *rest = line + strspn(line, " \t");

    if (!*rest || *rest == '#')
        return 0;
    if (!text_starts_with(rest, "format ") && !text_starts_with(rest, "format\t"))
        return read(context, line, error);
    lines_word(&rest);
    if (lines_number(rest) == LINES_FORMAT)
        return 0;
    return error_set(error,
                     "this Gimlet reads format %d, not %.20s\nA newer format needs a newer Gimlet.",
                     LINES_FORMAT, rest);
}

int lines_each(struct bytes text, const char *name, line_reader *read, void *context,
               struct error *error)
{
    struct error cause;
    struct bytes line;

    for (uint32_t number = 1; text_next_line(&text, &line); number++) {
        char *copy = memory_copy(line.data, line.size);
        int status = strlen(copy) == line.size
                         ? read_line(copy, read, context, &cause)
                         : error_set(&cause, "a zero byte is not text\nSave the file as UTF-8.");

        free(copy);
        if (status < 0)
            return error_set(error, "%s:%u: %s", name, number, cause.message);
    }
    return 0;
}
