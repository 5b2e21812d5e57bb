/* Replays inputs on both sides, and adds what only the head shows to the trial's findings. */
#ifndef GIMLET_CI_SWEEP_H
#define GIMLET_CI_SWEEP_H

#include "ci/trial.h"
#include "fuzzer/exec/input_files.h"

/* Takes files, and folders of them. */
int sweep_paths(struct trial *trial, const string_array *paths, struct error *error);
/* Lists in `seeds` those that it has swept, which are all but some that the tests yielded. */
int sweep_seeds(struct trial *trial, struct input_files *seeds, struct error *error);

#endif
