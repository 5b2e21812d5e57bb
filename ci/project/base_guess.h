/* Which revision to compare with, when the user names none. */
#ifndef GIMLET_CI_PROJECT_BASE_GUESS_H
#define GIMLET_CI_PROJECT_BASE_GUESS_H

#include <stdbool.h>

#include "common/base/error.h"

struct base_guess {
    char *revision; /* the caller frees it */
    const char *reason;
};

/* From a CI service's variables, or else from the branches of the repository at `root`. */
int base_guess(const char *root, struct base_guess *guess, struct error *error);
/* CI services give a commit of zeros as what came before a first push. */
bool revision_is_zeros(const char *revision);

#endif
