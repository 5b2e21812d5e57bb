/* What an executor's batches go by. Each setting lasts until it is changed. */
#ifndef GIMLET_FUZZER_EXEC_GUIDANCE_H
#define GIMLET_FUZZER_EXEC_GUIDANCE_H

#include "fuzzer/exec/executor.h"

/* For the mutators. The target cannot write to them. */
struct hints *executor_hints(struct executor *executor);

/* Each of these takes up to LIST_LIMIT items. */

/* Adds up the hits of these counters. */
void executor_watch(struct executor *executor, const index_array *counters);
struct indexes executor_watched(const struct executor *executor);
/* Judges runs that hit one of these counters in SEEN_TARGETED. */
void executor_filter(struct executor *executor, const index_array *counters);
/* Reports a shorter mutant that has all of these features. None is reported if they do not fit. */
void executor_seek_smaller(struct executor *executor, const index_array *features);

/* What a hit adds to a watched counter, and to any other. Both 0 leaves them alone. */
void executor_weigh(struct executor *executor, uint8_t watched, uint8_t other);
/* Drops what a run counts from its first ARM_ERROR site on. */
void executor_truncate(struct executor *executor);
/* Makes an ARM_ERROR site do nothing. Returns false if it was spared already. */
bool executor_spare(struct executor *executor, uint32_t slot);

#endif
