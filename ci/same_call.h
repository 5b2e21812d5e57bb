/* Following an injected failure back through a change that has renumbered or renamed its call. */
#ifndef GIMLET_CI_SAME_CALL_H
#define GIMLET_CI_SAME_CALL_H

#include "ci/trial.h"

/*
 * Fails each call on the base that the diff leads to from the symptom's failed call. If the base
 * then fails in the same way, appends that to its symptoms and returns 1.
 */
int same_call_fails_on_base(struct trial *trial, const struct symptom *symptom,
                            struct error *error);

#endif
