/* The work of replay, minimize and merge, which the libfuzzer command shares. */
#ifndef GIMLET_CLI_GIMLET_INPUTS_H
#define GIMLET_CLI_GIMLET_INPUTS_H

#include <stdio.h>

#include "fuzzer/triage/fault.h"

/* As libFuzzer counts it, for which an allocation past ASan's limit is a lack of memory. */
enum outcome fault_outcome(const struct fault *fault);

/* Reports each failing input on `out`. Sets `worst` to how the first of them failed. */
int replay_paths(const struct target_options *options, const string_array *paths, FILE *out,
                 enum outcome *worst, struct error *error);
int minimize_path(const struct target_options *options, const char *from, const char *to,
                  uint64_t time, struct error *error);
/* Sets `failed` to the number of inputs that were left out for failing. */
int merge_folders(const struct target_options *options, const char *destination,
                  const string_array *sources, uint32_t *failed, struct error *error);

#endif
