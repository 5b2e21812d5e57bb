/*
 * What two programs can be compared on: the values that cross into both harnesses. A function or a
 * field that a change adds, drops or renames is on one side only, and so is left out.
 */
#ifndef GIMLET_FUZZER_COMPARE_BOUNDARY_H
#define GIMLET_FUZZER_COMPARE_BOUNDARY_H

#include "fuzzer/compare/transcript.h"
#include "graph/crossings.h"

/* A zeroed one is empty. */
struct boundary {
    struct crossings crossings; /* the label of each shape is its number among the labels */
    ARRAY(struct placed_arm) arms;
};

/* Fills both boundaries and the labels. Returns 1 if the code of the two harnesses differs. */
int boundaries_read(struct boundary *boundaries[2], const struct program *programs[2],
                    struct label_set *labels, struct error *error);
void boundary_free(struct boundary *boundary);

#endif
