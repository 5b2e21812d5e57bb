/*
 * What a learning or a checking build says about each function, in the section PROBE_SECTION.
 *
 * A record is a header and the text of an invariant file that holds just that function. In a
 * learning build the text has values but no invariants, and is followed by the facts of each block
 * and then of each value. A hook's displacement points into its record, and the offset names it.
 */
#ifndef GIMLET_COMMON_FORMATS_PROBE_RECORD_H
#define GIMLET_COMMON_FORMATS_PROBE_RECORD_H

#include "common/formats/formula.h"

#define PROBE_SECTION "gimlet_probes"
/* How gimlet tells gimlet-cc, through a build that it starts, to make one of the two. */
#define PLUGIN_ARGUMENT_VARIABLE "GIMLET_PLUGIN_ARGUMENT"

enum {
    PROBE_VERSION = 1,
    /* A learning hook's offset is the position of its first value among the function's. */
    VALUES_PER_HOOK = 3,
};

/* A checking hook's offset is CHECK_HOOKS times its block's position, plus one of these. */
enum check_hook {
    CHECK_HOOK_FAILED, /* right where some checks fail; takes the set of them */
    CHECK_HOOK_EXIT,   /* at the end of a block in which any did; takes the set and the way out */
    CHECK_HOOKS,
};

struct probe_header {
    uint32_t version;
    uint32_t text_size;
    uint32_t facts_size; /* 0 in a checking build */
};

struct block_facts {
    uint32_t dominator; /* the nearest that has values, which has a lower ordinal, or NONE */
    uint32_t work;      /* statements */
};

/* What the compiler can prove about a value, whatever the input. */
struct value_facts {
    uint64_t least, most;
    uint64_t factor; /* it is a multiple of this */
    /* It is a linear function of these unknowns, which are numbered within the block. */
    uint64_t roots;
    uint32_t identity; /* the same for the same value throughout the function */
    uint32_t family;   /* its comparability class, or NONE if it meets no other value */
    uint32_t line;
    uint32_t is_nonzero;
    uint8_t signs[BLOCK_VALUE_LIMIT]; /* how it can compare with each value of the block */
};

#endif
