/* Whether a program was compiled from the files that are on disk now. */
#ifndef GIMLET_GRAPH_FRESHNESS_H
#define GIMLET_GRAPH_FRESHNESS_H

#include "graph/program.h"

/*
 * The first source or header below `root` whose content is not what some object of the program was
 * compiled from, or NULL. The absolute path belongs to the program. Files that are gone, and
 * objects that were built without the plugin, are not seen. With `files`, which are paths from the
 * root, only those count.
 */
const char *program_stale_source(const struct program *program, const char *root,
                                 const string_array *files);

#endif
