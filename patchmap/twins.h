/* Corrects the marks by the old build: compares each function with its twin there. */
#ifndef GIMLET_PATCHMAP_TWINS_H
#define GIMLET_PATCHMAP_TWINS_H

#include "patchmap/marking.h"

/*
 * Takes the marks off blocks that compile as they did, and marks those that differ for a reason
 * that the text did not show, such as a compiler flag or a generated file.
 */
void twins_compare(struct marking *marking, const struct program *old);

#endif
