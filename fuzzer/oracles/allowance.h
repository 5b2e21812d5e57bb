/*
 * The part of a campaign that the costly checks have between them. What one has no work for goes to
 * the others. Effort is time, or runs of the search where the clock must decide nothing.
 */
#ifndef GIMLET_FUZZER_ORACLES_ALLOWANCE_H
#define GIMLET_FUZZER_ORACLES_ALLOWANCE_H

#include "fuzzer/search.h"

enum {
    COSTLY_CHECKS = 4
};

/* How far the campaign has come, as a check sees it. */
enum occasion {
    BETWEEN_TURNS,
    AT_END,
    AT_END_WITH_SUSPECT, /* to drop one would lose what the check has already seen */
};

/* A zeroed one is ready. */
struct allowance {
    struct account {
        uint64_t spent;
        uint64_t spent_by_end;
        bool is_idle, has_ended;
    } accounts[COSTLY_CHECKS];
    uint64_t step_start;
};

/* Returns whether the check may take a step, which one of the next two may then end. */
bool allowance_begin_step(struct allowance *allowance, const struct search *search,
                          enum costly_check check, enum occasion occasion);
/* `runs` is the step's cost where runs are counted. */
void allowance_charge(struct allowance *allowance, const struct search *search,
                      enum costly_check check, uint64_t runs);
void allowance_note_no_work(struct allowance *allowance, enum costly_check check);

#endif
