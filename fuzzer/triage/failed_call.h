/* Judging a run in which a call was made to fail. */
#ifndef GIMLET_FUZZER_TRIAGE_FAILED_CALL_H
#define GIMLET_FUZZER_TRIAGE_FAILED_CALL_H

#include "fuzzer/triage/replay.h"

/*
 * For replay(), after a run. Notes which call failed, if one did, and adds that to the faults.
 * Drops those that are no bugs: a program may answer a failed call by exiting or aborting, and a
 * harness need not survive one.
 */
void failed_call_judge(struct replayer *replayer, const struct executor *executor);

typedef ARRAY(struct injection) injection_array;

/*
 * For a test case whose injection was chosen in another build. Here the same call may have another
 * site or number, since functions were renamed, moved or inlined, or calls were added. So this
 * lists an injection for each call of the input whose innermost callers `is_alike` accepts.
 */
int failed_call_list_alike(struct replayer *replayer, struct test_case test,
                           bool (*is_alike)(void *context, frame_array callers), void *context,
                           injection_array *injections, struct error *error);

/*
 * Runs a test case without its injection and with it, and returns whether the program meant to
 * survive that failure: one of the callers, outside the harness, answered it with an error branch,
 * and the harness did not then crash the library by ignoring that. Returns -1 on an error. Sets
 * `has_failed` as replay() would return it.
 */
int failed_call_is_handled(struct replayer *replayer, struct test_case test, bool *has_failed,
                           struct error *error);

#endif
