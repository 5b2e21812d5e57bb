/* Making an input smaller while some test of it holds. */
#ifndef GIMLET_FUZZER_TRIAGE_MINIMIZE_H
#define GIMLET_FUZZER_TRIAGE_MINIMIZE_H

#include "fuzzer/triage/replay.h"

struct minimizer {
    /* Returns 1 if the candidate will do, 0 if not, and -1 on an error. */
    int (*test)(void *context, struct bytes candidate, struct error *error);
    void *context;
    uint64_t deadline; /* on the monotonic clock; 0 for none */
    uint64_t tests_left;
};

/* Removes pieces until no single byte can go, or the budget is spent. */
int minimize(struct minimizer *minimizer, struct buffer *input, struct error *error);

/* Both take a test case for which `question` gives a fault of this variant. */

/* Removes options, each whole as one of `texts` has it: a part, such as the end of
   "--dry-run --delete", was never allowed. */
int minimize_options(struct question question, uint64_t variant, const string_array *texts,
                     struct owned_case *test, struct error *error);
/* Minimises the input. Only the limits of `budget` are used. */
int minimize_case(struct question question, uint64_t variant, struct owned_case *test,
                  struct minimizer budget, struct error *error);

#endif
