/*
 * Starts a target under a small process that outlives the fuzzer, even through kill -9, just long
 * enough to end every process that the target started and to remove its scratch folder.
 */
#ifndef GIMLET_FUZZER_EXEC_SUBREAPER_H
#define GIMLET_FUZZER_EXEC_SUBREAPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/error.h"

enum {
    PASSED_FDS = 3,
    FIRST_PASSED_FD = 100,
};

struct launch {
    const char *path;
    char *const *argv, *const *environment;
    int standard[3];        /* become descriptors 0, 1 and 2 */
    int passed[PASSED_FDS]; /* become FIRST_PASSED_FD and onward */
    bool fixes_addresses;
    const char *scratch;
    const char *directory; /* to run in, or NULL */
};

/* A zeroed one is stopped. */
struct subreaper {
    pid_t pid;
    int lifeline;
};

int subreaper_start(struct subreaper *subreaper, const struct launch *launch, struct error *error);
/* Returns whether the target has ended, and then its wait status. Does not block. */
bool subreaper_target_ended(const struct subreaper *subreaper, int *status);
/* Returns when the target and all its descendants are gone. */
void subreaper_stop(struct subreaper *subreaper);

#endif
