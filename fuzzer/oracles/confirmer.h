/* From suspects to findings: asks a question, and saves, announces and minimises what is new. */
#ifndef GIMLET_FUZZER_ORACLES_CONFIRMER_H
#define GIMLET_FUZZER_ORACLES_CONFIRMER_H

#include "fuzzer/search.h"
#include "fuzzer/store/finding.h"
#include "fuzzer/triage/replay.h"

struct finding_listener {
    /* Called once per bug, when its folder is there. `is_new` is false if it was there before. */
    int (*found)(void *context, const struct finding *finding, bool is_new, struct error *error);
    /* Appends to a finding's report. */
    int (*explain)(void *context, struct test_case test, struct buffer *report,
                   struct error *error);
    void *context;
};

struct confirmer {
    struct search *search;
    struct replayer replayer; /* for the questions that a fresh process answers */
    /* The rest is its own. */
    const struct store *store;
    struct finding_listener listener;
    struct fault quick_fault;
    struct owned_case suspect;
    struct buffer hints;
    struct table bugs;
    uint64_t wasted_time, wasted_checks; /* on suspects that proved harmless or known */
};

/* A zeroed one can be closed, as can one that failed to open. */
int confirmer_open(struct confirmer *confirmer, struct search *search, const struct store *store,
                   struct finding_listener listener, struct error *error);
void confirmer_close(struct confirmer *confirmer);

/* Returns 1 if the answer is a fault, which is then a finding. It may use the search's executor. */
int confirm(struct confirmer *confirmer, struct question question, struct test_case test,
            struct error *error);
/* As confirm(), with the question whether the test case fails or leaks in a fresh process. */
int confirm_by_replay(struct confirmer *confirmer, struct test_case test, struct error *error);
/* Makes a finding of the last suspect, with a fault that the question did not show again. */
int confirm_unreproduced(struct confirmer *confirmer, const struct fault *fault,
                         struct error *error);
/* Whether suspects have wasted little enough of the campaign that there is room for another. */
bool confirmer_has_time(const struct confirmer *confirmer);

/* Describes a failed run of the search's executor, which keeps no report. */
void confirmer_glimpse(struct confirmer *confirmer, const struct run *run, struct fault *fault);

#endif
