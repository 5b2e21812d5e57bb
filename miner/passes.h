/* The two kinds of pass over the corpus. */
#ifndef GIMLET_MINER_PASSES_H
#define GIMLET_MINER_PASSES_H

#include "miner/study.h"
#include "miner/thread_pool.h"

/*
 * Adds every observation to the study. `change` may be NULL. Sets `work` to roughly how many
 * statements the program ran.
 */
int pass_observe(struct thread_pool *thread_pool, struct study *study, const struct change *change,
                 double *work, struct mine_figures *figures, struct error *error);

/* Tests the study's formulas on every run of every block, and marks those that fail. */
int pass_validate(struct thread_pool *thread_pool, struct study *study, bool fresh,
                  struct mine_figures *figures, struct error *error);

#endif
