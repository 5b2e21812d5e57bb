/*
 * Which entry gets the next turn. Turns are of about equal time, so a slow input gets fewer runs.
 * Each feedback channel has a lottery and a share of the turns, and can starve no other.
 */
#ifndef GIMLET_FUZZER_SEARCH_SCHEDULE_H
#define GIMLET_FUZZER_SEARCH_SCHEDULE_H

#include "fuzzer/search/aim.h"
#include "fuzzer/search/states.h"

struct schedule {
    const struct corpus *corpus;
    const uint32_t *tallies;
    uint32_t *estimates; /* NULL unless the program runs under traps; then it is `tallies` */
    struct aim *aim;     /* or NULL */
    index_array fresh;   /* entries with a new edge that have had no turn */
    uint32_t fresh_taken;
    const struct states *states; /* or NULL */
    struct lottery coverage, unusual;
    uint32_t turns_until_redraw;
};

/*
 * A warm trap does not show how common its edge is, so tallies are estimated from the turns. There
 * are also too few runs to give every input its due, so those that get far into the program lead.
 */
void schedule_for_traps(struct schedule *schedule);
void schedule_note_turn(struct schedule *schedule, const struct trace *trace);
/* The corpus must not be empty. */
uint32_t schedule_next(struct schedule *schedule, struct rng *rng);
/* Puts an entry ahead of the lotteries, once. */
void schedule_soon(struct schedule *schedule, uint32_t entry);
void schedule_free(struct schedule *schedule);

#endif
