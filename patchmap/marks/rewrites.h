/* Marks what a change did to the text: the statements that it wrote, and what it redefined. */
#ifndef GIMLET_PATCHMAP_MARKS_REWRITES_H
#define GIMLET_PATCHMAP_MARKS_REWRITES_H

#include "patchmap/marks/marking.h"

/* Appends the index of each source in which a function or a definition changed, built or not. */
void rewrites_mark(struct marking *marking, index_array *rewritten);

#endif
