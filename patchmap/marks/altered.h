/* The marked blocks that a changed declaration alters, whose status its line takes. */
#ifndef GIMLET_PATCHMAP_MARKS_ALTERED_H
#define GIMLET_PATCHMAP_MARKS_ALTERED_H

#include "patchmap/marks/sources.h"

/* The sources are those of some marks, and must outlive it. */
struct altered *altered_create(struct sources *sources);
void altered_free(struct altered *altered);

/*
 * Appends the blocks for the declarations on a line. A name that the `old` version lacks alters
 * nothing, unless it is a member, which moves others. The parts have a `line` of 0.
 */
void altered_by_line(struct altered *altered, struct source *source, const struct outline *old,
                     uint32_t line, line_block_array *parts);

#endif
