/* An executor's use of a learning or checking build: its end of common/formats/probe_protocol.h. */
#ifndef GIMLET_FUZZER_EXEC_PROBING_H
#define GIMLET_FUZZER_EXEC_PROBING_H

#include "fuzzer/exec/executor.h"

/* These two take effect when the executor next starts. */
void probing_select(struct executor *executor, enum probing probing);
void probing_silence(struct executor *executor, uint32_t block, bool is_silent);

/* What the probes go by from the next request on. The target cannot write to it. */
struct probe_requests *probing_guidance(struct executor *executor);

/*
 * Steps through the blocks that reported on the last request, from a `cursor` of 0. Returns NONE
 * after the last. Blocks that `set` lacks are passed over.
 */
uint32_t probing_next_report(const struct executor *executor, const struct invariants *set,
                             uint32_t *cursor);
struct block_report probing_report(const struct executor *executor, uint32_t block);

#define reports_each(block, executor, set)                                                         \
    for (uint32_t cursor_ = 0, block;                                                              \
         (block = probing_next_report(executor, set, &cursor_)) != NONE;)

/* The observed values: each entry is a block and then its values. Any word may be wrong. */
const uint64_t *probing_take_log(struct executor *executor, uint32_t *size);
/* Returns false for a feature that is no state, or if the target has overwritten its origin. */
bool probing_origin(const struct executor *executor, uint32_t feature, struct state_origin *origin);
/* By invariant: how many runs broke it although their parent kept it. */
const uint32_t *probing_flips(const struct executor *executor);

/* The first `count` bits. */
static inline uint64_t formula_set_of_all(uint32_t count)
{
    return count < BLOCK_FORMULA_LIMIT ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

#endif
