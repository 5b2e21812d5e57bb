/* One program as it was built from one revision. */
#ifndef GIMLET_CI_SIDE_H
#define GIMLET_CI_SIDE_H

#include "ci/project/project.h"
#include "ci/symptom.h"
#include "fuzzer/triage/replay.h"

/* A zeroed one is closed. */
struct side {
    const char *root;                /* of its sources */
    struct campaign_options options; /* for fuzzing it */
    struct target *target;           /* NULL until it has started */
    struct replayer replayer;
    struct executor *quick; /* writes no reports, and starts no new process for an input */
};

/*
 * `options` are the user's. Returns 1 if the program crashes before any input: the replayer then
 * has the faults, and the error says so.
 */
int side_open(struct side *side, const struct project *project,
              const struct project_program *program, enum revision revision,
              const struct campaign_options *options, struct error *error);
void side_close(struct side *side);

/* Appends a symptom for each fault of a run. Returns 1 if there is one, 0 if not, -1 on an error.
 */
int side_replay(struct side *side, struct test_case test, symptom_array *symptoms,
                struct error *error);
/* The outcome of a quick run, in which any that allocates more than it frees counts as a leak. */
int side_glance(struct side *side, struct test_case test, enum outcome *outcome,
                struct error *error);
/* As side_replay(). */
int side_replay_file(struct side *side, const char *path, symptom_array *symptoms,
                     struct error *error);

#endif
