/*
 * The program's own command line, in which "@@" stands for the input's path. What follows the mark,
 * as in "@@.png", is the ending of the input's name.
 */
#ifndef GIMLET_FUZZER_EXEC_COMMAND_LINE_H
#define GIMLET_FUZZER_EXEC_COMMAND_LINE_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

enum {
    SUFFIX_LIMIT = 64
};

bool command_line_names_input(char *const *argv);
/* The ending of the input's name, which points into `argv`. In "@@.c -o @@.c.o" it is ".c". */
struct bytes command_line_suffix(char *const *argv);

/* These append a copy of `argv` that ends in NULL. */

/* Writes `suffix` after each mark, unless it is NULL or there already. */
int command_line_add_suffix(char *const *argv, const char *suffix, string_array *copy,
                            struct error *error);
/* Replaces each mark with `stem`. */
void command_line_expand(char *const *argv, const char *stem, string_array *copy);

#endif
