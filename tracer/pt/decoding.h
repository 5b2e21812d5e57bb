/* What both decoders of Intel PT make of a trace. They agree on every whole one. */
#ifndef GIMLET_TRACER_PT_DECODING_H
#define GIMLET_TRACER_PT_DECODING_H

#include "tracer/pt/code_reader.h"

enum trace_state {
    TRACE_WHOLE,
    TRACE_PARTIAL, /* it was cut, overflowed or ran through unknown code; the rest was counted */
    TRACE_BROKEN,  /* it does not fit the code, and nothing was counted */
};

struct decoding {
    enum trace_state state;
    uint64_t conditions; /* conditional jumps, in any code */
};

/* False if Gimlet was built without libipt. Every trace is broken then. */
static inline bool pt_can_decode(void)
{
    return HAVE_LIBIPT;
}

/* Whether anything but padding comes before the first PSB packet, from which decoding starts. */
static inline bool lacks_start(struct bytes trace, size_t first_psb)
{
    while (first_psb && !trace.data[first_psb - 1])
        first_psb--;
    return first_psb != 0;
}

/* Counts stop at 255. */
static inline void count_slot(uint8_t *slots, uint32_t slot, uint32_t times)
{
    slots[slot] =
        times < (uint32_t)(UINT8_MAX - slots[slot]) ? (uint8_t)(slots[slot] + times) : UINT8_MAX;
}

/* Appends the slots of the blocks that start in a stretch of code, at run-time addresses. */
void slots_of_stretch(const struct image *image, struct extent stretch, index_array *slots);
/* The conditional jump at a run-time address: the slots that its ways have of their own, or NONE.
 */
void slots_of_condition(const struct image *image, uint64_t address, uint32_t slots[WAYS]);

#endif
