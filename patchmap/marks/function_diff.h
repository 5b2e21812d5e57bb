/* Corrects the marks by the old build: compares each function with its counterpart there. */
#ifndef GIMLET_PATCHMAP_MARKS_FUNCTION_DIFF_H
#define GIMLET_PATCHMAP_MARKS_FUNCTION_DIFF_H

#include "patchmap/marks/marking.h"

/*
 * Takes the marks off blocks that compile as they did, and marks those that differ for a reason
 * that the text did not show, such as a compiler flag, a structure's layout or a table's content.
 */
void function_diff_compare(struct marking *marking, const struct program *old);

#endif
