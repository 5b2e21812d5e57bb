/* One verdict from those on several programs. */
#ifndef GIMLET_CI_MERGE_H
#define GIMLET_CI_MERGE_H

#include "ci/trial.h"

/* Empties the trial's own verdict, and brings its findings' folders to the results folder. */
int merge_trial(struct verdict *verdict, struct trial *trial, struct error *error);

#endif
