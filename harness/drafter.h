/* The state of one search for a draft, and its phases. harness.c puts them in order. */
#ifndef GIMLET_HARNESS_DRAFTER_H
#define GIMLET_HARNESS_DRAFTER_H

#include "harness/trial.h"

struct drafter {
    struct workshop workshop;
    struct api api;
    struct samples samples;
    scenario_array scenarios; /* the draft so far */
    bool *is_covered;         /* by block of the survey */
    uint32_t covered;
    char **reasons; /* by public function: why its trial failed, or NULL if it has had none */
    string_array faults;
    struct samples doubtful; /* on which the draft fails in a way that may be its own misuse */
};

/* Replaces the scenarios with the best ways of giving the input to the library, if there are any.
 */
int choose_entries(struct drafter *drafter, struct error *error);
/* Adds the calls that set options and use results. */
int add_steps(struct drafter *drafter, struct scenario *scenario, struct error *error);
/*
 * Takes out each step that makes the scenario fail on one of the samples. Gives the blame for what
 * fails with no step at all, and keeps its headline if that may be the library's fault.
 */
int remove_failing_steps(struct drafter *drafter, struct scenario *scenario,
                         const struct samples *samples, enum blame *blame, struct error *error);
/*
 * Fuzzes the draft for that many runs, takes new samples from the corpus, and removes what fails.
 * Returns 1 if that changed the draft. What is covered is then what the corpus covers.
 */
int shake_down(struct drafter *drafter, uint64_t runs, struct error *error);

/* Shared by the phases. */

struct ranked {
    const struct function *function;
    uint64_t rank;
};

typedef ARRAY(struct ranked) ranking;

/* Best first, and no more than `limit`. */
void ranking_finish(ranking *functions, uint32_t limit);
/* How promising a call is, before its trial. */
uint64_t promise_of(const struct drafter *drafter, const struct function *function);
/* The blocks that it may reach by name, in functions that the draft has not entered. */
uint32_t unentered_blocks(const struct drafter *drafter, const struct function *function);

/* Appends a candidate for each of up to `limit` ways of adding the function. */
void add_candidates(const struct drafter *drafter, const struct scenario *scenario,
                    const struct function *function, enum part part, uint32_t limit,
                    candidate_array *candidates);
/* Tries them, leaves only each function's best, and notes why the other functions are out. */
int try_candidates(struct drafter *drafter, candidate_array *candidates, struct error *error);
/* The blocks that it adds to the draft, and that depend on the input. */
uint32_t coverage_gain(const struct drafter *drafter, const struct candidate *candidate);
/* That, and any way to changed code that it opens; less if it has failed. */
uint32_t gain_of(const struct drafter *drafter, const struct candidate *candidate);
void cover(struct drafter *drafter, uint32_t block);
void uncover_all(struct drafter *drafter);
/* Takes over `reason`. */
void note_reason(struct drafter *drafter, const struct function *function, char *reason);
bool draft_calls(const struct drafter *drafter, const struct function *function);

void summarize(const struct drafter *drafter, struct harness_result *result);
/* Says that nothing works, and lists the best candidates. Returns -1. */
int refuse_draft(const struct drafter *drafter, struct error *error);

#define progress(drafter, ...) notice(&(drafter)->workshop.options->progress, __VA_ARGS__)

#endif
