/*
 * The fuzzer's end of common/formats/protocol.h: one forkserver of a target, started when it is
 * first needed and again whenever it must be. What an executor returns has been checked.
 */
#ifndef GIMLET_FUZZER_EXEC_EXECUTOR_H
#define GIMLET_FUZZER_EXEC_EXECUTOR_H

#include "fuzzer/exec/setup.h"
#include "fuzzer/exec/shared_memory.h"
#include "fuzzer/exec/test_case.h"

struct executor;

enum role {
    ROLE_SEARCH, /* drops the target's output and its sanitizers' reports, for speed */
    ROLE_REPORT, /* keeps both, and can see leaks */
    ROLE_LEAKS,  /* as that, but slower: a leak has its whole stack, and may be suppressed */
};

struct executor_plan {
    enum role role;
    struct arming arming;
    const struct shared_memory *pool; /* a corpus's; NULL for one that is empty */
};

/* As the fields of struct requests. */
struct request {
    enum command command;
    struct test_case test;
    uint32_t runs, first_edit, max_size;
    uint64_t seed, deadline;
    uint64_t time_limit; /* 0 for the target's */
    bool fresh, check_leaks, watch_leaks;
    bool lists_calls; /* these two as in struct check_requests */
    struct fill fill;
};

/* The bytes stay valid until the executor's next request. */
struct run {
    enum outcome outcome;
    bool is_void; /* it was abandoned, or the target overwrote the results: nothing can be read */
    bool stopped_early; /* it timed out under a shorter limit than the target's */
    bool swelled, unbalanced, targeted;
    bool cannot_leak; /* as runtime/held_blocks.h has proved */
    bool is_single;   /* COMMAND_RUN, so its slots are still set */
    bool reported;    /* it went on past some fault, as UBSan's, and its slots are still set */
    uint32_t runs, incomplete_runs;
    uint64_t watched_hits;
    uint64_t duration;
    int wait_status;
    struct test_case test; /* of the last run */
    struct bytes smaller;  /* empty unless a shorter mutant had all the features to keep */
    struct bytes output;   /* the end of standard error, under ROLE_REPORT */
};

static inline bool run_failed(const struct run *run)
{
    return run->outcome >= OUTCOME_CRASH;
}

/* Whether it died of a signal that mostly comes from outside, such as SIGTERM. */
bool run_was_killed(const struct run *run);

struct executor *executor_create(struct target *target, struct executor_plan plan,
                                 struct error *error);
void executor_free(struct executor *executor);

/* Starts it now, which also finds the program's libraries. */
int executor_start(struct executor *executor, struct error *error);
/* After a start that failed: how the program ended, as a run. NULL if it did not end by itself. */
const struct run *executor_failed_start(const struct executor *executor);
/* The next request starts it again, and so takes up any change to what the arming chooses. */
void executor_stop(struct executor *executor);

int executor_run(struct executor *executor, const struct request *request, struct run *run,
                 struct error *error);
/* Runs one test case as it is. */
int executor_run_case(struct executor *executor, struct test_case test, struct run *run,
                      struct error *error);

/* As target_open(), but starts the program once, with no input, so that its libraries are read. */
struct target *target_inspect(const struct target_options *options, struct error *error);
/* Makes the memory for a struct pool. */
int pool_create(struct shared_memory *pool, struct error *error);

#endif
