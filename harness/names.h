/* What the words in a C identifier suggest. These are guesses, which a trial then tests. */
#ifndef GIMLET_HARNESS_NAMES_H
#define GIMLET_HARNESS_NAMES_H

#include <stdbool.h>

#include "common/base/buffer.h"

/*
 * Whether one of `words`, in lower case with spaces between, is a word of the name. One of four
 * letters or more may also end a word, as "close" does in gzclose().
 */
bool name_has(const char *name, const char *words);
/* The last word that says something, in lower case: "parser" for yaml_parser_t. Free it. */
char *name_noun(const char *name);
/* As "start_element" for "StartElement". Free it. */
char *name_in_snake_case(const char *name);

/* Takes the next run of letters, digits and underscores off `rest`. Returns false at the end. */
bool next_identifier(struct bytes *rest, struct bytes *identifier);

#endif
