/* The inside of an executor. Only the files of this folder may include it. */
#ifndef GIMLET_FUZZER_EXEC_PRIVATE_H
#define GIMLET_FUZZER_EXEC_PRIVATE_H

#include "fuzzer/exec/executor.h"
#include "fuzzer/exec/process.h"

struct executor {
    struct target *target;
    struct executor_plan plan;
    struct shared_memory empty_pool, request_memory, result_memory;
    struct requests *requests;
    struct results *results; /* the target can write anything here, at any time */
    struct process process;
    index_array startup_features;
    struct run failed_start;
    bool complained;
};

#endif
