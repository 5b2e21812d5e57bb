/*
 * Where each jump of a module is sent while the tracer waits for it to be taken.
 *
 * A jump into a block that has other ways in cannot be told from those by a trap in the block. So
 * its displacement is changed to lead to a *landing*: a place inside some other instruction, where
 * the bytes happen to be an illegal opcode. Each jump has its own, so the address of the SIGILL
 * names the edge. That needs no spare room, and nothing that the program runs is moved.
 */
#ifndef GIMLET_TRACER_PROCESS_WIRING_H
#define GIMLET_TRACER_PROCESS_WIRING_H

#include "tracer/code/listing.h"

struct block_wiring {
    uint64_t landing; /* of its jump; 0 if it needs none, or none is within reach */
    /* The blocks that jump to this one form a list. */
    uint32_t first_jumper, next_jumper;
    bool can_guard; /* every way in is known, and all but the fall from above have landings */
};

struct wiring {
    struct block_wiring *blocks;
    struct table jumper_by_landing;
};

void wiring_build(struct wiring *wiring, const struct listing *listing);
void wiring_free(struct wiring *wiring);

#endif
