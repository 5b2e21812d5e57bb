/* Choosing few, small inputs that together cover what a set of corpora does. */
#ifndef GIMLET_FUZZER_STORE_MERGE_H
#define GIMLET_FUZZER_STORE_MERGE_H

#include "fuzzer/exec/target.h"

struct merge_summary {
    uint32_t offered, added, failed, edges;
};

/*
 * Copies into `destination` those inputs of `sources` that add to what it covers. Nothing is
 * removed anywhere. An input that fails is named in a notice, and left out.
 */
int merge_corpora(struct target *target, const char *destination, const string_array *sources,
                  struct merge_summary *summary, struct error *error);

#endif
