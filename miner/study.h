/*
 * The blocks that some input has run, with what is known of each. Every thread has its own copy of
 * the program, and may have loaded other libraries, so blocks are known here by their function.
 */
#ifndef GIMLET_MINER_STUDY_H
#define GIMLET_MINER_STUDY_H

#include <pthread.h>

#include "graph/probes.h"
#include "miner/propose.h"

struct studied_block {
    /* Where it is described. That is some thread's, so read it only while they are idle. */
    const struct probes *probes;
    uint32_t block;
    uint64_t function; /* a hash that is the same for every thread */

    pthread_mutex_t lock; /* of the rest, while threads run */
    uint32_t inputs;
    uint64_t hits;
    struct summary summary;
    formula_array formulas;
    uint64_t violated, reused; /* a bit for each formula */
};

struct study {
    pthread_mutex_t lock;
    ARRAY(struct studied_block *) blocks;
    struct table by_key;
};

void study_init(struct study *study);
void study_free(struct study *study);

/* Threads may call both. Only study_add() makes a block that is not there. */
struct studied_block *study_add(struct study *study, const struct probes *probes, uint32_t block);
struct studied_block *study_find(struct study *study, const struct probes *probes, uint32_t block);

/* Adds the formulas to a set, in order of file, function and block. */
void study_export(const struct study *study, struct invariants *set);

static inline const struct mined_block *studied_description(const struct studied_block *studied)
{
    return &studied->probes->observed.blocks.items[studied->block];
}

/* One for each of the block's values. */
static inline const struct value_facts *studied_facts(const struct studied_block *studied)
{
    return studied->probes->value_facts.items + studied_description(studied)->values.first;
}

#endif
