/* Trying scenarios on samples. Many share one program, since compiling costs more than running. */
#ifndef GIMLET_HARNESS_TRIAL_H
#define GIMLET_HARNESS_TRIAL_H

#include "harness/blame.h"
#include "harness/propose.h"
#include "harness/samples.h"

struct hit {
    uint32_t block;   /* of the survey */
    uint32_t samples; /* how many ran it */
};

struct candidate {
    struct scenario scenario;
    struct proposal proposal; /* the latest that went into it */
    uint32_t parent;          /* tells apart the scenarios that one function was added to */

    /* What its trial showed. */
    bool was_run, is_cut_short;
    ARRAY(struct hit) hits;
    uint64_t failed;       /* a bit for each sample */
    enum blame blame;      /* the worst of its failures */
    bool fails_on_deepest; /* on the sample that ran the most code */
    char trouble[160];     /* the headline of that worst failure */
};

typedef ARRAY(struct candidate) candidate_array;

/*
 * Also learns from the statuses that the essential calls return which of them mean failure. Unless
 * `is_thorough`, a candidate's trial ends at the first failure that rules it out, and candidates
 * are left untried when the time is nearly over.
 */
int trial_run(struct workshop *workshop, const struct api *api, const struct samples *samples,
              bool is_thorough, candidate_array *candidates, struct error *error);
void candidates_free(candidate_array *candidates);

/* The survey's block for a feature of another program with the library, or NONE. */
uint32_t survey_block(const struct api *api, const struct program *program, uint32_t feature);

#endif
