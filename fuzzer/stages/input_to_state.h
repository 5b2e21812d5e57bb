/*
 * Turns the comparisons that an input made into edits that might make them go the other way.
 * Effort goes to comparisons with a way never taken, and dwindles at one that edits never move.
 */
#ifndef GIMLET_FUZZER_STAGES_INPUT_TO_STATE_H
#define GIMLET_FUZZER_STAGES_INPUT_TO_STATE_H

#include "fuzzer/exec/observations.h"
#include "fuzzer/stages/dictionary.h"
#include "fuzzer/stages/edits.h"

struct hook_record {
    uint32_t tried, wins;
};

/* Set the fields before `editor`, and zero the rest. */
struct input_to_state {
    const struct program *program;
    const struct pool *pool;
    struct dictionary *dictionary;
    struct rng *rng;
    bool (*is_aimed)(const void *context, uint32_t hook); /* such a hook gets more attempts */
    const void *context;
    bool decodes; /* also look for reals, and for operands in encoded text */
    struct editor editor;
    ARRAY(struct hook_record) records; /* by hook */
    index_array edit_hooks;
    index_array order;
};

struct problem {
    const struct cmplog *log;
    struct bytes input;
    uint32_t max_size;
    uint32_t budget; /* of edits, though every comparison gets its first try */
};

/* Fills the edits of `hints`, and adds to its tokens. */
void input_to_state_plan(struct input_to_state *planner, const struct problem *problem,
                         struct hints *hints);
/* Whether a comparison has a way that has never been taken, though edits have been tried. */
bool input_to_state_is_blocked(const struct input_to_state *planner, uint32_t hook);
/* An edit of the latest plan found something. */
void input_to_state_reward(struct input_to_state *planner, uint32_t edit);
/* It made the run fail or stall, which costs as much as many edits. */
void input_to_state_penalize(struct input_to_state *planner, uint32_t edit);
/* There was no time for the plan's edits from this one on, so they do not count as tries. */
void input_to_state_forgo(struct input_to_state *planner, uint32_t first_edit);
void input_to_state_free(struct input_to_state *planner);

#endif
