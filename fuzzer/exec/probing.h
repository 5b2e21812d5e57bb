/* The fuzzer's end of common/probe_protocol.h. */
#ifndef GIMLET_FUZZER_EXEC_PROBING_H
#define GIMLET_FUZZER_EXEC_PROBING_H

#include "common/protocol.h"
#include "graph/probes.h"

/* Appends a module's arms, as the setup's `probes` ask, and counts them in `arms`. */
int probing_arm(struct setup *setup, struct range *arms, const struct probes *probes,
                uint32_t module, struct error *error);

/*
 * Steps through the blocks that reported on the last order, from a `cursor` of 0. Returns NONE
 * after the last. The target may have left anything there, so blocks that `set` lacks are passed
 * over.
 */
uint32_t probing_next_report(const struct results *results, const struct invariants *set,
                             uint32_t *cursor);

/* The first `count` bits. */
static inline uint64_t formula_set_of_all(uint32_t count)
{
    return count < BLOCK_FORMULA_LIMIT ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

#endif
