/*
 * Runs a harness program on its seeds as a user would: in one process that then exits, and with
 * ASan's own settings. That shows what a campaign trades for speed or cannot see, such as a fault
 * in a destructor, a leak that takes two inputs, or a global that two libraries define.
 */
#ifndef GIMLET_CI_BY_HAND_H
#define GIMLET_CI_BY_HAND_H

#include "ci/trial.h"
#include "fuzzer/exec/input_files.h"

/* A zeroed one is empty. */
struct by_hand_failure {
    fault_array faults;
    const char *last_seed; /* of the fewest that it takes, which owns the string */
    struct buffer hints;   /* for a finding's report */
};

/* Returns 1 if the head fails where the base does not. */
int by_hand_compare(struct trial *trial, const struct input_files *seeds,
                    struct by_hand_failure *failure, struct error *error);
void by_hand_failure_free(struct by_hand_failure *failure);

#endif
