/* The environment of a target: the user's, with the sanitizers set up so that no report is lost. */
#ifndef GIMLET_FUZZER_EXEC_ENVIRONMENT_H
#define GIMLET_FUZZER_EXEC_ENVIRONMENT_H

#include <stdbool.h>

#include "common/formats/protocol.h"

/* Fills `variables`, which ends in NULL. The handshake is that of an earlier start, or zeroed. */
void environment_build(string_array *variables, const struct setup *setup,
                       const struct handshake *handshake);

/* Says which of the user's sanitizer options are overridden. */
void environment_explain(const struct notices *notices);
/* Whether the user's options switch the leak detector off, which is theirs to do. */
bool environment_declines_leaks(void);

#endif
