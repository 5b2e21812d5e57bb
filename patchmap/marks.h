/* From changed lines to the blocks of a program. */
#ifndef GIMLET_PATCHMAP_MARKS_H
#define GIMLET_PATCHMAP_MARKS_H

#include "graph/program.h"
#include "patchmap/change.h"

/* Appends the changed blocks, in order. A deletion marks the blocks on either side of it. */
int marks_find(const struct change *change, const struct program *program, index_array *blocks,
               struct error *error);

#endif
