/* Taking out the formulas that are not worth a check. Each step returns how many it took. */
#ifndef GIMLET_MINER_PRUNE_H
#define GIMLET_MINER_PRUNE_H

#include "miner/study.h"

/* Those between values of different classes. A value of no class may count as of every one. */
uint32_t prune_unrelated(formula_array *formulas, const struct value_facts *facts,
                         bool relate_classless);
/* Those that no input can violate. */
uint32_t prune_proved(formula_array *formulas, const struct value_facts *facts);

/* Those past the limit of a block. */
uint32_t prune_excess(formula_array *formulas);
/* Those of the least supported blocks of a function that has too many to compile in good time. */
uint32_t prune_crowded(struct study *study);
/* Those that validation marked. */
uint32_t prune_violated(struct studied_block *studied);

/* Marks those that a dominating block has too. They stay, and take their outcome from there. */
uint32_t prune_duplicates(struct study *study);
/*
 * Those of the busiest blocks, until the checks of the rest would have cost no more than `budget`
 * statements on the corpus. Duplicates must have been marked before, and must be again.
 */
uint32_t prune_costly(struct study *study, double budget);

#endif
