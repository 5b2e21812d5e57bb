/* Making an input smaller while some test of it holds. */
#ifndef GIMLET_FUZZER_FINDINGS_MINIMIZE_H
#define GIMLET_FUZZER_FINDINGS_MINIMIZE_H

#include "fuzzer/findings/fault.h"

struct minimizer {
    /* Returns 1 if the candidate will do, 0 if not, and -1 on an error. */
    int (*test)(void *context, struct bytes candidate, struct error *error);
    void *context;
    uint64_t deadline; /* on the monotonic clock; 0 for none */
    uint64_t tests_left;
};

/* Removes pieces until no single byte can go, or the budget is spent. */
int minimize(struct minimizer *minimizer, struct buffer *input, struct error *error);

/* Minimises an input that fails in `executor`, keeping its fault's variant. */
int minimize_failure(struct executor *executor, struct examiner *examiner, struct buffer *input,
                     uint64_t time_allowed, struct error *error);

#endif
