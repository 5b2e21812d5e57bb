/* Fuzzing the base, for the bugs whose inputs it accepts. */
#ifndef GIMLET_CI_BASE_SEARCH_H
#define GIMLET_CI_BASE_SEARCH_H

#include "ci/trial.h"

/* Aims at the sites of the symptoms that are still open. What it finds goes to `on_base`. */
int base_search(struct trial *trial, struct error *error);

#endif
