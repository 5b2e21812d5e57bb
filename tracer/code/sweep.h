/* The first half of making a listing: decoding each function, and noting what is in it. */
#ifndef GIMLET_TRACER_CODE_SWEEP_H
#define GIMLET_TRACER_CODE_SWEEP_H

#include "tracer/code/listing.h"

/* What is known about a byte of code. */
enum mark {
    MARK_SWEPT = 1 << 0,       /* it is in a function, even if that was rejected */
    MARK_INSTRUCTION = 1 << 1, /* one starts here */
    MARK_TARGET = 1 << 2,      /* a jump goes here, or a block must start here for another reason */
    MARK_HIDDEN = 1 << 3,      /* a call or an indirect jump goes here */
};

struct sweep {
    struct listing *listing;
    uint8_t *marks; /* one for each byte of the layout's code */
    ARRAY(struct ending) endings;
    ARRAY(struct x86_instruction) code; /* of the function at hand */
    address_array leads;                /* to functions that the layout may lack */
};

/* Fills all of the listing but its blocks. Leaves `marks` and `endings`, in no request. */
void sweep_run(struct sweep *sweep);
void sweep_free(struct sweep *sweep);

static inline uint8_t sweep_marks(const struct sweep *sweep, uint64_t address)
{
    struct extent code = sweep->listing->layout.code;

    return extent_holds(code, address) ? sweep->marks[address - code.address] : 0;
}

static inline void sweep_mark(struct sweep *sweep, uint64_t address, unsigned marks)
{
    struct extent code = sweep->listing->layout.code;

    if (extent_holds(code, address))
        sweep->marks[address - code.address] |= (uint8_t)marks;
}

/* Each of these looks at instruction `index` of the function at hand. */

/* jump_tables.c: appends an indirect jump's targets to the cases. Returns whether that is all. */
bool sweep_jump_table(struct sweep *sweep, uint32_t index);

/* comparisons.c: describes what a conditional jump tests, if its operands can be read there. */
bool sweep_comparison(const struct sweep *sweep, uint32_t index, struct listed_hook *hook);

/* references.c: notes its call or its use of an address. Returns whether a call never returns. */
bool sweep_references(struct sweep *sweep, uint32_t index);

#endif
