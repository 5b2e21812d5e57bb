/*
 * Coverage by traps that go away once they have fired. A slot that is still wanted is watched by:
 *
 *     a block                  int3 on its first byte
 *     a jump that is taken     its landing (see wiring.h)
 *     any other edge           int3 on the conditional jump, which the tracer then carries out
 *
 * The last kind also fires each time that the jump goes the other way. Two things bound that waste.
 * Where the edge is a fall into a block whose other ways in all have landings, the block is
 * *guarded*: those jumps are sent to their landings, so a trap in the block can only be the fall.
 * And each jump has only so much patience, after which its edge is missed. None is ever invented.
 *
 * Every byte that is written follows from the state here, and any trap can be handled from its
 * address alone. So threads and forked processes, whose code may lag behind, do no harm.
 */
#ifndef GIMLET_TRACER_PROCESS_TRAPS_H
#define GIMLET_TRACER_PROCESS_TRAPS_H

#include "tracer/process/image.h"
#include "tracer/process/tracee.h"
#include "tracer/process/wiring.h"

struct trap_options {
    const struct image *image;
    const struct wiring *wirings; /* by module */
    uint8_t *slots;               /* where hits go */
    /* What the campaign has seen, or NULL. Those slots get no traps, nor do hooks at a jump that
       has gone both ways. Patience then lasts for the campaign, and not for one run. */
    const uint8_t *seen;
    uint16_t patience;
    bool covers; /* set slots */
    bool logs;   /* fire the image's armed hooks */
};

struct traps;

struct traps *traps_create(const struct trap_options *options);
void traps_free(struct traps *traps);

/* Before each run: brings the template's code up to date. The slots must be clear the first time,
   and every time if there is a `seen`. */
void traps_begin_run(struct traps *traps, struct tracee *template);
/* Sets the traps of the modules that the run itself has loaded. */
void traps_follow_loader(struct traps *traps, struct tracee *tracee);
/* The run has started another thread or process. */
void traps_note_offspring(struct traps *traps);
/* For a thread that has stopped with SIGTRAP or SIGILL. If that was a trap, sets `values` to where
   the thread goes on, and returns true. */
bool traps_handle(struct traps *traps, struct tracee *tracee, int signal, register_set *values);

#endif
