/* The fuzzer's side of common/formats/recording_protocol.h. */
#ifndef GIMLET_FUZZER_EXEC_RECORDING_H
#define GIMLET_FUZZER_EXEC_RECORDING_H

#include "fuzzer/exec/executor.h"

enum cost_kind {
    COST_BRANCHES, /* ways taken, at sites armed with ARM_TALLY */
    COST_BYTES,    /* allocated */
    COST_TIME,     /* of the processor, which also covers code that is not instrumented */
    COST_KINDS,
};

struct cost {
    uint64_t of[COST_KINDS];
    uint64_t stack_floor; /* the deeper the run went, the lower */
};

/* What later runs are to record. The target cannot write to it. */
struct recording_requests *executor_recording(struct executor *executor);

/* These are about the last run. */

/* The target may have left any bytes there, and may still be changing them. */
struct bytes executor_value_log(const struct executor *executor);
struct cost executor_cost(const struct executor *executor);
/* By slot. */
const uint32_t *executor_tallies(const struct executor *executor);
/* The file that held the input. Its folder is the executor's own. */
const char *executor_input_path(const struct executor *executor);

#endif
