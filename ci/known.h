/* The findings that a trial has taken in, one for each bug. */
#ifndef GIMLET_CI_KNOWN_H
#define GIMLET_CI_KNOWN_H

#include "ci/trial.h"

/* The one with either identity, or NULL. */
struct judged *known_find(const struct trial *trial, uint64_t bug, uint64_t former_bug);
/* Adds it with its first symptom, and does not judge it. */
struct judged *known_add(struct trial *trial, const struct finding *finding);

#endif
