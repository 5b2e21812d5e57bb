/* A library of "key=value" lines, with the usual shapes of a C interface and a few traps. */
#ifndef NOTES_H
#define NOTES_H

#include <stddef.h>

typedef struct notes notes;

enum notes_style {
    NOTES_PLAIN,
    NOTES_UPPER,
    NOTES_KEYS,
    NOTES_STYLE_COUNT,
};

#define NOTES_FLAG_COMMENTS 1
#define NOTES_FLAG_STRICT (1 << 1)

notes *notes_new(void);
void notes_free(notes *book);
/* Returns 0, or -1 if the text is malformed. */
int notes_parse(notes *book, const char *text, size_t length, unsigned flags);
/* The caller frees the result. */
char *notes_format(const notes *book, enum notes_style style);
int notes_checksum(const notes *book);

/* `totals` must have room for 256. */
void notes_count_letters(const notes *book, int *totals);
int notes_save(const notes *book);
int notes_run_hook(const notes *book);

#endif
