/*
 * The fuzzer's end of common/protocol.h: one forkserver of a target, started when it is first
 * needed and again whenever it must be. What an executor returns has been checked.
 */
#ifndef GIMLET_FUZZER_EXEC_EXECUTOR_H
#define GIMLET_FUZZER_EXEC_EXECUTOR_H

#include "fuzzer/exec/setup.h"

struct executor;

/* As the fields of struct orders. */
struct order {
    enum command command;
    struct bytes input;
    uint32_t runs, first_edit, max_size;
    uint64_t seed, deadline;
    uint64_t time_limit; /* 0 for the target's */
    bool fresh, check_leaks, watch_leaks;
};

/* The bytes stay valid until the executor's next order. */
struct run {
    enum outcome outcome;
    bool is_void; /* it was abandoned, or the target overwrote the results: nothing can be read */
    bool stopped_early; /* it timed out under a shorter limit than the target's */
    bool swelled, unbalanced, gated;
    uint32_t runs, incomplete_runs;
    uint64_t watched_hits;
    uint64_t duration;
    int wait_status;
    struct bytes input;   /* of the last run */
    struct bytes smaller; /* empty unless a shorter mutant had all the features to keep */
    struct bytes output;  /* the end of standard error, unless the executor is quiet */
};

static inline bool run_failed(const struct run *run)
{
    return run->outcome >= OUTCOME_CRASH;
}

/* Whether it died of a signal that mostly comes from outside, such as SIGTERM. */
bool run_was_killed(const struct run *run);

/* A `quiet` executor drops the target's output and its sanitizers' reports. */
struct executor *executor_create(struct target *target, bool quiet, struct arming arming,
                                 struct error *error);
void executor_free(struct executor *executor);

/* Starts it now, which also finds the program's libraries. */
int executor_start(struct executor *executor, struct error *error);
/* The next order starts it again, and so takes up any change to what the arming chooses. */
void executor_stop(struct executor *executor);

int executor_run(struct executor *executor, const struct order *order, struct run *run,
                 struct error *error);
/* Runs one input as it is. */
int executor_run_input(struct executor *executor, struct bytes input, struct run *run,
                       struct error *error);

/* Replaces `features` with the last run's, in order. After OUTCOME_NEW only some are left. */
void executor_features(const struct executor *executor, index_array *features);
/* As executor_features(), for the code that ran before the forkserver started. */
void executor_startup_features(const struct executor *executor, index_array *features);

/* For the lists and hints, which persist from order to order. */
struct orders *executor_orders(struct executor *executor);
/* The target can write anything here, at any time. */
const struct results *executor_results(const struct executor *executor);

#endif
