/* An executor's end of common/formats/check_protocol.h. What it returns has been checked. */
#ifndef GIMLET_FUZZER_EXEC_CHECKING_H
#define GIMLET_FUZZER_EXEC_CHECKING_H

#include "fuzzer/exec/executor.h"

/* One in which a fill reaches local variables too. If it `traces`, each branch is an event, and
   comparisons are logged. */
struct executor *executor_create_for_fills(struct target *target, bool traces, struct error *error);

/* One of the last run's calls that could have failed. */
struct fallible_call {
    struct injection injection; /* that would make it fail */
    uint64_t context;           /* a hash of the addresses that it came through, in this build */
    uint32_t ordinal;           /* among the calls of that context, from 0 */
    bool is_last;               /* of those */
    uint32_t depth;
    struct own_frame frames[CALLERS_LISTED];
    uint64_t callers[CALLERS_LISTED]; /* their functions, as own_symbol_name() */
};

typedef ARRAY(struct fallible_call) fallible_call_array;

/* Where a frame is. The path is the program's. */
struct own_address {
    const char *path;
    uint64_t address;
};

typedef ARRAY(struct own_address) own_address_array;

uint64_t own_symbol_name(const char *symbol);

/* Its numbers need no check. Read the rest with the functions below. */
const struct check_results *executor_check_results(const struct executor *executor);
/* After a request that `lists_calls`: replaces the content of `calls`, in order of time. */
void executor_calls(const struct executor *executor, fallible_call_array *calls);
/* Appends the frames of one of the stacks in the results. */
void executor_own_stack(const struct executor *executor, const struct own_stack *stack,
                        own_address_array *frames);
/* Valid until the next request. */
struct indexes executor_events(const struct executor *executor);

/* For this folder. */

/* Completes a request that is about to be sent. */
void checking_post(struct executor *executor, const struct request *request);
/* Appends an arm for each hook on a local variable. */
int checking_arm_locals(struct setup *setup, struct range *arms, const struct module *module,
                        struct error *error);

#endif
