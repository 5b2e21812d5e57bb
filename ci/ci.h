/* gimlet ci: builds a change and its base, fuzzes the change, and judges what turns up. */
#ifndef GIMLET_CI_CI_H
#define GIMLET_CI_CI_H

#include "ci/build.h"
#include "ci/verdict.h"
#include "fuzzer/campaign.h"

struct ci_options {
    const char *repository; /* NULL for the one around the current folder */
    const char *base;       /* a revision */
    struct builder builder;
    string_array carried; /* paths that the base takes from the work tree */
    bool skips_base;
    bool uses_invariants;
    /* For the head. The program is relative to the root; the change and the folder to run in are
       left to ci_run(). */
    struct campaign_options campaign;
    uint64_t base_time; /* 0 to derive it from the head's */
    unsigned fail_on;
    bool requires_reach;
    /* Runs a campaign to its end, and fills `stats`. */
    int (*fuzz)(struct campaign_options options, struct stats *stats, struct error *error);
};

/* Fills an empty verdict, which needs freeing either way. It writes no report. */
int ci_run(const struct ci_options *options, struct verdict *verdict, struct error *error);

#endif
