/*
 * Steering toward target blocks, and then keeping at them, since reaching a line is not yet
 * triggering its bug.
 *
 * A *guard* is a branch that has run but never gone the way that leads to an unreached target.
 * Inputs that stand at a guard get turns by its distance, and its comparison reports how close they
 * come. A run through a target is judged in SEEN_TARGETED, so the corpus collects every way of
 * running the change, and the comparisons around the target report their branch distances too.
 */
#ifndef GIMLET_FUZZER_FEEDBACK_AIM_H
#define GIMLET_FUZZER_FEEDBACK_AIM_H

#include "fuzzer/exec/setup.h"
#include "fuzzer/feedback/sampler.h"
#include "fuzzer/feedback/vicinity.h"
#include "fuzzer/store/stats.h"

/* Of more than `focus` targets, only that many of the riskiest have a close vicinity. */
struct aim *aim_create(const struct program *program, struct corpus *corpus, struct indexes targets,
                       uint32_t focus);
void aim_free(struct aim *aim);

/* Takes note of a run's coverage. Returns whether it came nearer to a target than any before. */
bool aim_observe(struct aim *aim, const index_array *features);
struct aim_progress aim_progress(const struct aim *aim);
/* NEARNESS_FAR for a block that has not run. */
enum nearness aim_nearness(const struct aim *aim, uint32_t block);

/* The counters that show that a target ran. */
const index_array *aim_counters(const struct aim *aim);
/* Finds the guards anew and replaces the target filter. Returns whether the armed hooks change. */
bool aim_update(struct aim *aim, const uint32_t *frequencies, index_array *filter);
/* For struct arming. */
bool aim_arm(const struct aim *aim, const struct site *site, struct arm *arm);

void aim_weigh(struct aim *aim, const uint32_t *frequencies);
/* An entry by the latest weights, or NONE if the turn should go to the search at large. */
uint32_t aim_draw(const struct aim *aim, struct rng *rng);
/* Whether a hook decides a guard or lies near a target, and so deserves more edits. */
bool aim_cares_for(const struct aim *aim, uint32_t hook);

#endif
