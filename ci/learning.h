/* gimlet ci --invariants: the head is built twice, to learn around the change and then to check. */
#ifndef GIMLET_CI_LEARNING_H
#define GIMLET_CI_LEARNING_H

#include "ci/trial.h"

/* Takes a trial whose head is a learning build. Its verdict counts the effort spent. */
int learning_rebuild(struct trial *trial, struct error *error);

#endif
