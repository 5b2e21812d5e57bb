/*
 * What an executor's last request left behind. The target may have overwritten any of it, so each
 * of these either checks what it reads, or returns numbers of which every value is harmless.
 */
#ifndef GIMLET_FUZZER_EXEC_OBSERVATIONS_H
#define GIMLET_FUZZER_EXEC_OBSERVATIONS_H

#include "fuzzer/exec/executor.h"

/* Replaces `features` with the last run's, in order. After OUTCOME_NEW only some are left. */
void executor_features(const struct executor *executor, index_array *features);
/* As executor_features(), for the code that ran before the forkserver started. */
void executor_startup_features(const struct executor *executor, index_array *features);
/* By slot: the last run's hit counts. */
const uint8_t *executor_counts(const struct executor *executor);
/* By slot: in how many of a sample of all runs it was set. */
const uint32_t *executor_frequencies(const struct executor *executor);

/* The size of the largest allocation of the request, or 0 without ASan. */
uint64_t executor_largest_block(const struct executor *executor);

/* The slot of the last run's first ARM_ERROR site, or NONE. `before` gets the counts there. */
uint32_t executor_error_site(const struct executor *executor, const uint8_t **before);

/* What the hooks that were armed with ARM_LOG saw, in order of time. A zeroed one is empty. */
struct cmplog {
    ARRAY(struct logged_numbers) numbers;
    ARRAY(struct logged_bytes) bytes;
};

/* Replaces the content of `log`. Each entry has a hook of the program, and sizes that fit. */
void executor_cmplog(const struct executor *executor, struct cmplog *log);
void cmplog_free(struct cmplog *log);

/* Copies what a failed run left. The copy's counts are within their limits, and its texts end. */
void executor_evidence(const struct executor *executor, struct evidence *copy);
/* Turns an address of the target's into one in a module, and returns that module or NONE. */
uint32_t executor_locate(const struct executor *executor, uint64_t *address);

#endif
