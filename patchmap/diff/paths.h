/* Source files by their paths. */
#ifndef GIMLET_PATCHMAP_DIFF_PATHS_H
#define GIMLET_PATCHMAP_DIFF_PATHS_H

#include <stdbool.h>

#include "common/base/buffer.h"

enum {
    SOURCE_LIMIT = 64 << 20, /* bytes; a larger file counts as binary */
};

/* By their names: C and C++ of any kind, and those of them that other files include. */
bool path_is_source(const char *path);
bool path_is_header(const char *path);
bool path_is_regular(const char *path);

/* Reads a regular file, normalised. `name` is absolute or in `folder`. Failing, empties `text`. */
bool source_read(const char *folder, const char *name, struct buffer *text);

#endif
