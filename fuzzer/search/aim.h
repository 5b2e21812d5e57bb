/*
 * Steering toward target blocks, and then keeping at them, since reaching a line is not yet
 * triggering its bug.
 *
 * A *guard* is a branch that has run but never gone the way that leads to an unreached target.
 * Inputs that stand at a guard get turns by its distance, and its comparison reports how close they
 * come. A run through a target is judged in PLANE_GATED, so the corpus collects every way of
 * running the change, and the comparisons around the target report closeness too.
 */
#ifndef GIMLET_FUZZER_SEARCH_AIM_H
#define GIMLET_FUZZER_SEARCH_AIM_H

#include "fuzzer/exec/setup.h"
#include "fuzzer/search/lottery.h"

struct aim_progress {
    uint32_t blocks, reached;
    uint32_t distance; /* from a guard to the nearest unreached target, or NONE */
};

struct aim *aim_create(const struct program *program, struct corpus *corpus,
                       struct indexes targets);
void aim_free(struct aim *aim);

/* Takes note of a run's coverage. Runs that fail count too. */
void aim_observe(struct aim *aim, const index_array *features);
struct aim_progress aim_progress(const struct aim *aim);
/* Goes up whenever a run comes nearer to an unreached target than any before. */
uint32_t aim_advances(const struct aim *aim);

/* Fills the order's list of watched counters: those of the targets. */
void aim_watch(const struct aim *aim, struct orders *orders);
/* Finds the guards anew and sets the order's gates. Returns whether the armed hooks change. */
bool aim_update(struct aim *aim, const uint32_t *tallies, struct orders *orders);
/* For struct arming. */
bool aim_arm(const struct aim *aim, const struct site *site, struct arm *arm);

void aim_weigh(struct aim *aim, const uint32_t *tallies);
/* An entry by the latest weights, or NONE if the turn should go to the search at large. */
uint32_t aim_draw(const struct aim *aim, struct rng *rng);
/* Whether a hook decides a guard or lies near a target, and so deserves more attempts at solving.
 */
bool aim_cares_for(const struct aim *aim, uint32_t hook);

#endif
