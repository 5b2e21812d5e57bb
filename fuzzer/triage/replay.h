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
    uint64_t deadline;  /* the caller's, or 0: a run that lasts beyond it is void */
    bool fills_crashes; /* look for an uninitialised read also in a run that then crashes */
    struct run run;     /* the latest */
    fault_array faults; /* all of that run */
    struct fault fault; /* the first of them, whose memory it shares */
    struct executor *leak_tracer; /* made when it is first needed */
    struct executor *fill_tracer; /* likewise */
    bool has_timed_setup;
    bool was_injected;       /* the latest run came to the call that was to fail, */
    frame_array failed_call; /* by way of these */
};

int replayer_open(struct replayer *replayer, struct target *target, struct error *error);
void replayer_close(struct replayer *replayer);

/* Starts the program. Returns 1 if it crashes before any input, with the faults and also an error,
   0 if it starts, and -1 on any other error. */
int replay_start(struct replayer *replayer, struct error *error);
/* Returns 1 if the test case shows any fault, 0 if not, and -1 on an error. */
int replay(struct replayer *replayer, struct test_case test, struct error *error);

/* A question about a test case. Returns how many faults it has, and points `fault` at an array of
   them, or returns -1 on an error. */
struct question {
    int (*ask)(void *context, struct test_case test, const struct fault **fault,
               struct error *error);
    void *context;
};

/* Returns 1 if the answer holds a fault of that variant, and points `fault` at it. */
int question_shows(struct question question, struct test_case test, uint64_t variant,
                   const struct fault **fault, struct error *error);

/* Asks replay(). */
struct question replay_question(struct replayer *replayer);

#endif
