/*
 * A costly stage's share of the campaign: a fixed least part, and as much again as its part of the
 * latest finds. So a stage that suits the program gets more, and one that does not costs little.
 * A zeroed share has credit for one use.
 */
#ifndef GIMLET_FUZZER_STAGES_SHARE_H
#define GIMLET_FUZZER_STAGES_SHARE_H

#include <stdbool.h>
#include <stdint.h>

/* Both only grow. Effort is time, or runs where the clock must decide nothing. */
struct progress {
    uint64_t effort;
    uint32_t finds;
};

struct share {
    struct progress settled; /* the campaign's, when the credit was last brought up to date */
    double credit;
    double recent; /* its part of the latest finds */
};

/* Adds what the stage has earned by `now`. Returns whether it may run. */
bool share_earn(struct share *share, double least, struct progress now);
/* Charges all that has happened since share_earn() to the stage. */
void share_spend(struct share *share, struct progress now);

#endif
