/* Shares the time among the programs, and fuzzes the head while the base is being built. */
#ifndef GIMLET_CI_ROUNDS_H
#define GIMLET_CI_ROUNDS_H

#include "ci/trial.h"

/*
 * `trials` may be some of the project's. `share` is the part of the user's limits that they get in
 * all. Gives the verdict of each.
 */
int rounds_run(const trial_array *trials, double share, struct error *error);
/* For a first look: gives only the statuses of the lines, and leaves the campaigns open. */
int rounds_look(const trial_array *trials, double share, struct error *error);

#endif
