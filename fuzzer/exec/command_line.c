#include "fuzzer/exec/command_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MARK "@@"

/* Other characters are the program's own syntax, as in "@@[0]" and "@@:2". */
static size_t ending_length(const char *text)
{
    size_t length = 0;

    while (text[length] && (isalnum((uint8_t)text[length]) || (uint8_t)text[length] >= 0x80 ||
                            strchr("._-", text[length])))
        length++;
    return length;
}

bool command_line_names_input(char *const *argv)
{
    return command_line_suffix(argv).data != NULL;
}

struct bytes command_line_suffix(char *const *argv)
{
    struct bytes suffix = {0};

    while (*++argv) {
        for (const char *at = *argv; (at = strstr(at, MARK));) {
            at += strlen(MARK);

            size_t length = ending_length(at);

            if (!suffix.data || (length < suffix.size && memcmp(at, suffix.data, length) == 0))
                suffix = (struct bytes){(const uint8_t *)at, length};
        }
    }
    return suffix;
}

int command_line_add_suffix(char *const *argv, const char *suffix, string_array *copy,
                            struct error *error)
{
    struct bytes written = command_line_suffix(argv);

    suffix = suffix ? suffix : "";
    if (suffix[ending_length(suffix)] || MAX(strlen(suffix), written.size) > SUFFIX_LIMIT)
        return error_set(error,
                         "the input's name cannot end in '%s'\n"
                         "Use at most %d letters, digits, dots, dashes and underscores.",
                         *suffix ? suffix : (const char *)written.data, SUFFIX_LIMIT);
    if (*suffix && written.size &&
        (written.size != strlen(suffix) || memcmp(written.data, suffix, written.size) != 0))
        return error_set(error, "--suffix %s disagrees with " MARK "%.*s\nKeep one of the two.",
                         suffix, (int)written.size, (const char *)written.data);

    char *mark = string_format(MARK "%s", written.size ? "" : suffix);

    command_line_expand(argv, mark, copy);
    free(mark);
    return 0;
}

void command_line_expand(char *const *argv, const char *stem, string_array *copy)
{
    array_push(copy, string_copy(*argv));
    while (*++argv) {
        struct buffer argument = {0};
        const char *rest = *argv;

        for (const char *mark; (mark = strstr(rest, MARK)); rest = mark + strlen(MARK))
            buffer_printf(&argument, "%.*s%s", (int)(mark - rest), rest, stem);
        buffer_append_text(&argument, rest);
        array_push(copy, (char *)argument.data);
    }
    array_push(copy, NULL);
}
