/* When fuzzing may be skipped, and whether the two programs are the ones that should be compared.
 */
#ifndef GIMLET_CI_SAMENESS_H
#define GIMLET_CI_SAMENESS_H

#include "ci/trial.h"

/* Whether every changed file is a text for people, which the build does not seem to take in. */
bool change_is_prose(const struct project *project);
/* Whether the head provably does what the base does. */
bool builds_are_same(const struct trial *trial);

/* Fails if the build left some of the change out of the head. */
int check_head_is_fresh(const struct trial *trial, struct error *error);
/* Fails if some of the change got into the base. */
int check_base_is_apart(const struct trial *trial, struct error *error);

#endif
