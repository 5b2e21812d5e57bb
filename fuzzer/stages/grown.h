/* An entry with many copies of one of its pieces, which may be far longer than any mutant. */
#ifndef GIMLET_FUZZER_STAGES_GROWN_H
#define GIMLET_FUZZER_STAGES_GROWN_H

#include "fuzzer/feedback/aim.h"
#include "fuzzer/stages/stage.h"
#include "runtime/mutate/mutate.h"

/* A zeroed one is empty. */
struct grown {
    uint8_t *data; /* room for LARGEST_GROWTH bytes */
    size_t size;
    index_array features; /* of its last run that ended normally */
    uint64_t bytes_run;   /* over all of its runs */
};

static inline bool slot_is_near(const struct search *search, uint32_t slot, enum nearness least)
{
    return search->aim &&
           aim_nearness(search->aim, program_block_of(&search->target->program, slot)) >= least;
}

uint32_t grown_size_limit(const struct search *search);
/* Returns 1 if the run ended normally. A fault goes to the oracles. */
int grown_run(struct grown *grown, struct turn *turn, struct run *run, struct error *error);
/* Makes it from the turn's entry, and then runs it. The same mutator repeats the same piece. */
int grown_run_copies(struct grown *grown, struct turn *turn, struct mutator piece, uint32_t copies,
                     struct run *run, struct error *error);
/* A long input is costly to mutate, so only a new slot keeps it, and not a new count. */
int grown_keep_if_new(const struct grown *grown, struct turn *turn, struct error *error);
void grown_free(struct grown *grown);

#endif
