/* The two questions about a run, kept apart: is this a bug, and is this input worth keeping? */
#ifndef GIMLET_FUZZER_EVALUATOR_H
#define GIMLET_FUZZER_EVALUATOR_H

#include "fuzzer/feedback/feedback.h"
#include "fuzzer/oracles/oracle.h"
#include "fuzzer/store/recorder.h"

/* Set the first four fields, and zero the rest. */
struct evaluator {
    struct search *search;
    feedback_set *feedbacks;
    oracle_set *oracles;
    struct recorder *recorder;
    struct confirmer confirmer;
    struct owned_case test;
    struct trace trace; /* of the last call of keep_if_interesting() */
    struct trace again;
};

enum origin {
    FROM_SEEDS,
    FROM_CORPUS_FOLDER,
    FROM_MUTATION,
};

/* Runs a test case once, and fills `trace`. Returns 1 if it ended normally and may be kept. */
int evaluator_measure(struct evaluator *evaluator, struct test_case test, struct trace *trace,
                      struct error *error);
/* Runs a test case, and keeps it if it shows something new. Returns 1 if it was kept. */
int keep_if_interesting(struct evaluator *evaluator, struct test_case test, enum origin origin,
                        struct error *error);
/* The same under the adaptive timeout, for a mutant that has not run yet and may take very long. */
int evaluator_try_mutant(struct evaluator *evaluator, struct test_case test, uint64_t time_limit,
                         struct error *error);
/* Runs a batch, and deals with however it ended. Returns 1 if its last test case was kept. */
int evaluator_run_batch(struct evaluator *evaluator, struct request *request, struct run *run,
                        struct error *error);
/* For a run of `test` that a stage has just made by itself, on the search's executor. */
int evaluator_examine(struct evaluator *evaluator, struct run run, struct test_case test,
                      struct error *error);
/* Gives the oracles their time for costly checks. */
int evaluator_catch_up(struct evaluator *evaluator, bool is_last, struct error *error);
void evaluator_free(struct evaluator *evaluator);

#endif
