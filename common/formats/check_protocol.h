/*
 * The part of common/formats/protocol.h that serves the checks for failed calls and uninitialised
 * reads. Each check is a COMMAND_RUN in which the runtime stands between the program and libc.
 */
#ifndef GIMLET_COMMON_FORMATS_CHECK_PROTOCOL_H
#define GIMLET_COMMON_FORMATS_CHECK_PROTOCOL_H

#include <stdbool.h>
#include <stdint.h>

/* A hook on a local variable points here, at an enum local_kind and then a description. */
#define LOCAL_SECTION "gimlet_locals"
/* An event of a trace is a counter's slot, or this bit with a hash of what was written. */
#define OUTPUT_EVENT (UINT32_C(1) << 31)

enum {
    SYMBOL_LIMIT = 1 << 20,
    LISTED_CALL_LIMIT = 1 << 14,
    CALLERS_LISTED = 8,
    CALLERS_NAMED = 3, /* in the site of an injection */
    OWN_FRAME_LIMIT = 64,
    EVENT_LIMIT = 1 << 22,
    LOCAL_TEXT_SIZE = 160,
};

enum local_kind {
    LOCAL_IN_MEMORY = 1, /* the hook has its address and size */
    LOCAL_IN_REGISTER,   /* the hook has that register, and may change it */
};

/* A call that is made to fail. */
struct injection {
    uint64_t site; /* a hash of the names of the functions that the call comes through */
    uint32_t call; /* which of the site's calls in a run, from 1; 0 for no injection */
};

/* What a run finds in each *block* of fresh memory: an allocation, or a local variable. */
struct fill {
    bool is_on;
    uint64_t word;
    uint32_t first, last; /* the blocks that get the word, from 1. All others get zeros */
    uint32_t origin;      /* which block to describe, from 1; or 0 */
    uint32_t last_event;  /* after this many events, record the stack and end the run; or 0 */
};

/* The machine code of a function of the program's own. */
struct own_symbol {
    uint64_t address;
    uint64_t name; /* a hash, which leaves out the endings of clones such as ".part.0" */
    uint32_t size;
    uint32_t module;
};

struct own_frame {
    uint32_t symbol;
    uint32_t offset; /* inside the instruction that made the call */
};

/* Innermost first, without the frames of libc and the runtime. */
struct own_stack {
    uint32_t depth;
    struct own_frame frames[OWN_FRAME_LIMIT];
};

/* A call that could have been made to fail. */
struct listed_call {
    uint64_t site;
    uint32_t depth;
    struct own_frame frames[CALLERS_LISTED];
};

struct check_requests {
    bool lists_calls;
    struct injection injection;
    struct fill fill;
    uint32_t module_count; /* how many the symbols cover */
    uint32_t symbol_count;
    struct own_symbol symbols[SYMBOL_LIMIT]; /* by module, then by address */
};

struct check_results {
    int64_t balance; /* under ASan: the run's allocations, less those that it freed */

    char failed_function[16]; /* empty unless the injection took place */
    struct own_stack failed_call;
    uint32_t call_count;
    struct listed_call calls[LISTED_CALL_LIMIT];

    uint32_t block_count;
    char origin_local[LOCAL_TEXT_SIZE]; /* empty if the origin is an allocation */
    struct own_stack origin, last_event;
    uint64_t event_digest;
    uint32_t event_count;
    uint32_t events[EVENT_LIMIT];
};

#endif
