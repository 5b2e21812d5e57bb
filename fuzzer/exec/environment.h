/* The environment of a target: the user's, with the sanitizers set up so that no report is lost. */
#ifndef GIMLET_FUZZER_EXEC_ENVIRONMENT_H
#define GIMLET_FUZZER_EXEC_ENVIRONMENT_H

#include <stdbool.h>

#include "fuzzer/exec/target.h"

/* Fills `variables`, which ends in NULL. */
void environment_build(string_array *variables, const struct setup *setup,
                       const struct target *target);

/* Says which of the user's sanitizer options are overridden. */
void environment_explain(const struct notices *notices);
/* Whether the user's options switch the leak detector off, which is theirs to do. */
bool environment_declines_leaks(void);
/* Whether they let an allocation of any size return NULL. */
bool environment_allows_huge_allocations(void);

#endif
