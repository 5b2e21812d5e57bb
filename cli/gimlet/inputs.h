/* The work of replay, minimize and merge, which the libfuzzer command shares. */
#ifndef GIMLET_CLI_GIMLET_INPUTS_H
#define GIMLET_CLI_GIMLET_INPUTS_H

#include <stdio.h>

#include "fuzzer/exec/target.h"

/* Reports each failing input on `out`. Sets `worst` to how the first of them failed. */
int replay_paths(const struct target_options *options, const string_array *paths, FILE *out,
                 enum outcome *worst, struct error *error);
/* Sets `failed` to the number of inputs that were left out for failing. */
int merge_folders(const struct target_options *options, const char *destination,
                  const string_array *sources, uint32_t *failed, struct error *error);

#endif
