/* The proof that a symptom of the head is of a bug that the base has too. docs/ci.md gives the
 * rules. */
#ifndef GIMLET_CI_PROOF_H
#define GIMLET_CI_PROOF_H

#include "ci/trial.h"

/* Runs the symptom's own test case on the base, and sets `is_on_base` if it fails alike. */
int proof_by_same_case(struct trial *trial, struct symptom *symptom, struct error *error);
/* For a symptom that this leaves open: tries smaller inputs, and what else the base has shown. */
int proof_by_other_case(struct trial *trial, struct symptom *symptom, struct error *error);
/* Whether the base has shown anything by the symptom's route. */
bool proof_is_in_sight(const struct trial *trial, const struct symptom *symptom);

#endif
