/*
 * The part of common/formats/protocol.h that serves learning and checking builds. Blocks and values
 * are numbered as in the program's struct probes.
 */
#ifndef GIMLET_COMMON_FORMATS_PROBE_PROTOCOL_H
#define GIMLET_COMMON_FORMATS_PROBE_PROTOCOL_H

#include "common/base/memory.h"
#include "common/formats/formula.h"

enum {
    PROBE_BLOCK_LIMIT = 1 << 20,
    PROBE_VALUE_LIMIT = 1 << 22,
    PROBE_FORMULA_LIMIT = 1 << 22,
    OBSERVATION_LOG_WORDS = 1 << 22,
    OBSERVATION_FILTER_SIZE = 1 << 16,
    /* A block's runs are observed up to this many for one input, and then a sample of them. */
    OBSERVED_IN_FULL = 4096,
    /* A state is a feature of the invariant channel: a slot of its range, with a bucket. */
    STATE_SLOT_LIMIT = 1 << 14,
    STATE_LIMIT = 8 * STATE_SLOT_LIMIT,
};

/* What an executor uses the probes or checks of a program for. */
enum probing {
    PROBING_OFF,
    PROBING_OBSERVE,    /* a learning build: log the values */
    PROBING_VALIDATE,   /* a learning build: test the request's formulas on the values */
    PROBING_STATES,     /* a checking build: turn violations into features */
    PROBING_VIOLATIONS, /* a checking build: record each violation the moment that it happens */
};

/* The `kind` of an ARM_PROBE, whose `id` is the block. */
enum probe_action {
    /* `constant` is the block's first value, `width` their number and `flags` the hook's first. */
    PROBE_OBSERVE,
    PROBE_VALIDATE,
    PROBE_FAILED, /* as enum check_hook */
    PROBE_EXIT,
    PROBE_STATE, /* as PROBE_EXIT, and sets a state; `constant` is the block's first invariant */
};

struct probe_setup {
    uint8_t probing;
    bool silenced[PROBE_BLOCK_LIMIT]; /* blocks whose hooks stay off */
};

struct probe_requests {
    /* Each set of this many violations or more is a state, for each way out of its block. */
    uint32_t least_depth;
    uint64_t retired[PROBE_BLOCK_LIMIT];   /* left out of the sets */
    uint64_t inherited[PROBE_BLOCK_LIMIT]; /* what the input that is being mutated violates */
    struct range formula_ranges[PROBE_BLOCK_LIMIT];
    struct formula formulas[PROBE_FORMULA_LIMIT];
};

/* What a block did during the last request. The sets have a bit for each of its formulas. */
struct block_report {
    uint32_t is_listed;
    uint32_t hits;
    uint64_t violated; /* when it reached its end */
    uint64_t failed;   /* even if it did not */
};

struct state_origin {
    uint32_t block;
    uint64_t set;
};

struct probe_results {
    uint32_t listed_count;
    uint32_t log_size;                  /* whoever reads the log sets it to 0 */
    uint32_t listed[PROBE_BLOCK_LIMIT]; /* the blocks that have something to report */
    struct block_report blocks[PROBE_BLOCK_LIMIT];
    struct state_origin origins[STATE_LIMIT]; /* of the last time that each state was set */
    uint64_t log[OBSERVATION_LOG_WORDS];      /* each entry is a block and then its values */
    /* The runtime's own, here so that they outlive the process of one run. */
    uint64_t salt; /* an observation that was logged under the same one is not logged again */
    uint64_t filter[OBSERVATION_FILTER_SIZE];
    uint64_t staged[PROBE_VALUE_LIMIT];
};

#endif
