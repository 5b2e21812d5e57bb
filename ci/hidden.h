/*
 * Faults behind a crash that the change mends. The base never got to them, so no run of it can show
 * them to be old, and a fix should not be blamed for what it only uncovers.
 */
#ifndef GIMLET_CI_HIDDEN_H
#define GIMLET_CI_HIDDEN_H

#include "ci/trial.h"

/* For a symptom whose test case crashes the base. Sets `follows_mend` and `was_hidden`. */
int hidden_examine(struct trial *trial, struct symptom *symptom, struct error *error);

#endif
