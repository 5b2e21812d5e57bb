/* Text as people save it, and text that must stay text wherever it is shown. */
#ifndef GIMLET_COMMON_BASE_TEXT_H
#define GIMLET_COMMON_BASE_TEXT_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);

/* Drops a byte-order mark, and turns UTF-16 that has one into UTF-8. */
void text_decode(struct buffer *text);
/* Takes the next line off `rest`, without its LF, CRLF or CR. Returns false at the end. */
bool text_next_line(struct bytes *rest, struct bytes *line);
struct bytes text_trim(struct bytes text);

/* Appends valid UTF-8 with no control characters but LF and tab; other bytes become \xNN. */
void text_append_printable(struct buffer *out, struct bytes text);
/* As text_append_printable(), for one string. The caller frees the result. */
char *text_printable(const char *text);
/* Appends one word for a POSIX shell, quoted if it needs to be. */
void text_append_shell_word(struct buffer *out, const char *word);

enum quoting {
    QUOTING_OF_SHELL,
    QUOTING_OF_GCC, /* in its response files a backslash escapes within single quotes too */
};

/* Splits at white space, with quotes and backslashes. */
void text_split_words(const char *text, enum quoting quoting, string_array *words);

static inline struct bytes text_bytes(const char *text)
{
    struct bytes bytes = {(const uint8_t *)text, __builtin_strlen(text)};

    return bytes;
}

#endif
