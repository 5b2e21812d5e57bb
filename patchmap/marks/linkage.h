/* Tells a file that a program does not have from one that it has without instrumentation. */
#ifndef GIMLET_PATCHMAP_MARKS_LINKAGE_H
#define GIMLET_PATCHMAP_MARKS_LINKAGE_H

#include "graph/program.h"
#include "patchmap/marks/sources.h"

/*
 * Fails if the symbols of the program, or of a library on its own search path, show one of the
 * sources although the map does not. `suspects` are indexes of sources.
 */
int linkage_check(const struct program *program, const struct sources *sources,
                  const index_array *suspects, struct error *error);

#endif
