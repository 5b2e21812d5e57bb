/* What the classifier's text formats share: comments, blank lines and a "format N" line. */
#ifndef GIMLET_CLASSIFIER_LINES_H
#define GIMLET_CLASSIFIER_LINES_H

#include <stdbool.h>

#include "common/base/buffer.h"

enum {
    LINES_FORMAT = 1,
    LINES_SIZE_LIMIT = 16 << 20,
};

/* Takes a line that it may change. Errors name only the cause. */
typedef int line_reader(void *context, char *line, struct error *error);

/* Reads a file, and removes its byte-order mark. */
int lines_load(const char *path, struct buffer *text, struct error *error);
/* Passes on each line that says something, and puts `name` and the line before any error. */
int lines_each(struct bytes text, const char *name, line_reader *read, void *context,
               struct error *error);

/* Cuts off the white space around the text. */
char *lines_trim(char *text);
/* Cuts the first word off `*rest`, and trims what is left. Empty at the end. */
char *lines_word(char **rest);
/* A line number, or 0 if the text is not one. */
uint32_t lines_number(const char *text);

#endif
