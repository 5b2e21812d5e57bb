/* gimlet ci: builds a change and its base, fuzzes the change, and judges what turns up. */
#ifndef GIMLET_CI_CI_H
#define GIMLET_CI_CI_H

#include "ci/project/project.h"
#include "ci/verdict.h"
#include "fuzzer/campaign.h"

struct ci_options {
    struct project_options project;
    struct campaign_options campaign; /* the program and the change come from the project */
    bool uses_invariants;
    uint64_t base_time; /* 0 to derive it from the head's */
    unsigned fail_on;
    string_array accepted; /* ids */
    bool requires_reach;
    /* Runs a campaign to its end, and fills `stats`. */
    int (*fuzz)(struct campaign_options options, struct stats *stats, struct error *error);
    /* For the campaigns that the library runs itself: as their listener's, and with NULL for the
       figures when one pauses. */
    void (*progress)(void *context, const struct stats *stats);
    /* Hears of each finding at once, before it is judged. */
    void (*announce)(const struct finding *finding, bool is_new, const char *folder);
};

/* Fills an empty verdict, which needs freeing either way. It writes no report. */
int ci_run(const struct ci_options *options, struct verdict *verdict, struct error *error);

#endif
