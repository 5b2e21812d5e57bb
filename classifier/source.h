/* Finding and reading C and C++ files. */
#ifndef GIMLET_CLASSIFIER_SOURCE_H
#define GIMLET_CLASSIFIER_SOURCE_H

#include "classifier/survey.h"

struct source_file {
    struct buffer text;
    struct survey survey;
};

/* The file needs source_file_free() after an error too. */
int source_file_read(struct source_file *file, const char *path, struct error *error);
void source_file_free(struct source_file *file);

/*
 * Appends `path` if it is a file. For a folder, appends the sources below it in order, but for
 * hidden ones and links to folders. What cannot be listed down there is left out with a notice.
 */
int source_files_find(const char *path, string_array *paths, const struct notices *notices,
                      struct error *error);

#endif
