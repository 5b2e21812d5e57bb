/* From suspects to findings: asks a question, and saves, announces and minimises what is new. */
#ifndef GIMLET_FUZZER_ORACLES_CONFIRMER_H
#define GIMLET_FUZZER_ORACLES_CONFIRMER_H

#include "fuzzer/oracles/allowance.h"
#include "fuzzer/search.h"
#include "fuzzer/store/finding.h"
#include "fuzzer/triage/replay.h"
#include "fuzzer/triage/routes.h"

struct finding_listener {
    /* Called once per bug, when its folder is there. `is_new` is false if it was there before.
       Returns 1 if it is not worth minimising. */
    int (*found)(void *context, const struct finding *finding, bool is_new, struct error *error);
    /* Appends to a finding's report. */
    int (*explain)(void *context, struct test_case test, struct buffer *report,
                   struct error *error);
    void *context;
};

struct confirmer {
    struct search *search;
    struct replayer replayer;   /* for the questions that a fresh process answers */
    struct routes routes;       /* those for which a finding has an input */
    struct allowance allowance; /* of the costly checks */
    uint64_t inputs_kept;
    /* Of the last answer: each fault_line(), and whether a fault ended the run. */
    struct table lines_shown;
    bool has_shown_end;
    /* The rest is its own. */
    bool has_waited; /* for a hang */
    const struct store *store;
    struct finding_listener listener;
    fault_array quick_faults;
    struct owned_case suspect, smaller;
    struct footprint footprint;
    struct buffer hints;
    struct table bugs;
    uint64_t wasted_time, wasted_checks; /* on suspects that proved harmless or known */
    uint64_t minimizing_time;
};

/* A zeroed one can be closed, as can one that failed to open. */
int confirmer_open(struct confirmer *confirmer, struct search *search, const struct store *store,
                   struct finding_listener listener, struct error *error);
void confirmer_close(struct confirmer *confirmer);

/* Returns 1 if the answer has faults, each of which is then a finding. It may use the search's
   executor. */
int confirm(struct confirmer *confirmer, struct question question, struct test_case test,
            struct error *error);
/* As confirm(), with the question whether the test case fails or leaks in a fresh process. */
int confirm_by_replay(struct confirmer *confirmer, struct test_case test, struct error *error);
/* As confirm_by_replay(), for an oracle whose checks do not count against confirmer_has_time(). */
int confirm_on_own_budget(struct confirmer *confirmer, struct test_case test, struct error *error);
/* Makes a finding of the last suspect, with a fault that the question did not show again. */
int confirm_unreproduced(struct confirmer *confirmer, const struct fault *fault,
                         struct error *error);
/* How many candidates minimising may try, where the clock must not decide that. */
uint64_t minimizing_tests(struct test_case test);
/* Whether suspects have wasted little enough of the campaign that there is room for another. */
bool confirmer_has_time(const struct confirmer *confirmer);

/* Of the last run of the search's executor, which keeps no report: the fault that ended it, all its
   faults, and its coverage. */
void confirmer_glimpse(struct confirmer *confirmer, const struct run *run, struct fault *fault);
void confirmer_glimpse_all(struct confirmer *confirmer, const struct run *run, fault_array *faults);
void confirmer_footprint(const struct confirmer *confirmer, const struct run *run,
                         struct footprint *footprint);

#endif
