/*
 * An edge that only more copies of a piece take is a limit of the program. Mistakes in a limit show
 * just below or above it, so the number of copies is bisected.
 */
#ifndef GIMLET_FUZZER_STAGES_LIMITS_H
#define GIMLET_FUZZER_STAGES_LIMITS_H

#include "fuzzer/stages/grown.h"

/* Returns a feature that `grown` has and `before` lacks, or NONE. `efforts` holds, by slot, how
   much bisecting each has had. */
uint32_t limits_choose(struct table *efforts, const struct search *search,
                       const index_array *before, const struct grown *grown);
/* `copies` runs from a number that lacks the feature to one that has it. Both ends may be kept. */
int limits_bisect(struct grown *grown, struct turn *turn, struct mutator piece, uint32_t feature,
                  struct range copies, struct error *error);

#endif
