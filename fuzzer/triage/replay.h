/* Running one input in a fresh process, to see whether and how it fails. */
#ifndef GIMLET_FUZZER_TRIAGE_REPLAY_H
#define GIMLET_FUZZER_TRIAGE_REPLAY_H

#include "fuzzer/triage/fault.h"

/* A run is a hang only if it also outlasts this many times the timeout. */
enum {
    HANG_FACTOR = 2
};

struct replayer {
    struct target *target;
    struct executor *executor;
    struct examiner *examiner;
    struct run run;     /* the latest */
    struct fault fault; /* of the latest run that failed */
};

int replayer_open(struct replayer *replayer, struct target *target, struct error *error);
void replayer_close(struct replayer *replayer);

/* Returns 1 if the test case fails or leaks, 0 if not, and -1 on an error. */
int replay(struct replayer *replayer, struct test_case test, struct error *error);

/* A question about a test case. Returns 1 and the fault, 0 if there is none, or -1 on an error. */
struct question {
    int (*ask)(void *context, struct test_case test, const struct fault **fault,
               struct error *error);
    void *context;
};

/* Asks replay(). */
struct question replay_question(struct replayer *replayer);

#endif
