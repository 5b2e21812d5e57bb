/* From a block's summary to the formulas that all its observations kept, and not by mere chance. */
#ifndef GIMLET_MINER_PROPOSE_H
#define GIMLET_MINER_PROPOSE_H

#include "common/base/memory.h"
#include "miner/summary.h"

typedef ARRAY(struct formula) formula_array;

/* Appends them, those on fewer values first. `inputs` is how many distinct inputs ran the block. */
void propose_formulas(const struct summary *summary, uint32_t inputs, formula_array *formulas);

#endif
