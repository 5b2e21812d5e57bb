/* Writes the Intel PT packets that a processor would for a path, with libipt's encoder. */
#ifndef GIMLET_TESTS_TRACING_PT_WRITER_H
#define GIMLET_TESTS_TRACING_PT_WRITER_H

#include "tests/tracing/stepper.h"
#include "tracer/code/layout.h"

/* A period of 0 is never. */
struct pt_habits {
    uint32_t psb_period;       /* in bytes */
    uint32_t interrupt_period; /* in steps */
    uint32_t overflow_period;  /* in steps; each loses some more */
    bool defers_tips;
    bool uses_long_tnt;
    bool pads;
    extent_array filter; /* what is traced; empty for all */
};

/* Set `habits`, and zero the rest. The caller may take `packets` away at any time. */
struct pt_writer {
    struct pt_habits habits;
    struct buffer packets;
    uint64_t steps, last_ip, ways;
    unsigned way_count;
    ARRAY(uint64_t) deferred;
    uint32_t since_psb, steps_to_lose;
    bool has_begun, is_enabled, has_overflowed;
};

void pt_writer_add(struct pt_writer *writer, const struct step *step);
/* Frees all but the habits. */
void pt_writer_free(struct pt_writer *writer);

#endif
