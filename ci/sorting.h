/* Sorts the head's findings into new, newly reachable and existing. */
#ifndef GIMLET_CI_SORTING_H
#define GIMLET_CI_SORTING_H

#include "ci/trial.h"

/* Takes in a finding of the head's campaign, and tries its test case on the base. Returns 1 if
   that shows it to be old. */
int sorting_admit(struct trial *trial, const struct finding *finding, struct error *error);
/* Takes in the faults of a head that crashed before any input. */
int sorting_admit_start(struct trial *trial, struct error *error);
/* Looks for each finding on the base, by all means, and then decides where it stands. */
int sorting_finish(struct trial *trial, struct error *error);

#endif
