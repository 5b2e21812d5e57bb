/* One program on trial: its two builds, its campaign, and what has been found out about it. */
#ifndef GIMLET_CI_TRIAL_H
#define GIMLET_CI_TRIAL_H

#include "ci/ci.h"
#include "ci/side.h"
#include "patchmap/marks/marks.h"

/* In a finding's folder: an input that shows its bug on the base. */
#define BASE_INPUT "base-input"

struct trial {
    const struct ci_options *options;
    struct project *project;
    const struct project_program *program;
    struct store store;
    struct change change; /* the project's, with this program's old build */
    struct side head, base;
    struct marks marks;        /* in the head's program */
    symptom_array on_base;     /* all that the base has shown */
    struct verdict verdict;    /* on this program alone */
    bool cannot_start;         /* the head crashes before any input */
    bool awaits_base;          /* so nothing can be judged yet */
    bool is_same;              /* the two builds are proved to be one program */
    bool has_run_seeds;        /* all of them, and beside the base */
    struct campaign *campaign; /* on the head, while it stays open between rounds */
    struct table swept;        /* files that have been tried on both sides since the base came */
    uint32_t corpus_size;
    uint32_t distance; /* from a branch that has run to the nearest changed block that has not */
    bool calls_change; /* by name, as of the last assessment */
    bool is_finishing; /* its campaign is in overtime */
    uint64_t deadline; /* of the current round, or 0 */
    bool has_suspect;  /* a finding that may fail the run */
};

typedef ARRAY(struct trial *) trial_array;

/* Starts the head's program once. It needs closing either way. */
int trial_open(struct trial *trial, const struct ci_options *options, struct project *project,
               const struct project_program *program, struct error *error);
/* Starts the head's program anew, after another build. */
int trial_open_head(struct trial *trial, struct error *error);
/* Once the base is built: refuses the wrong programs, and compares the right ones. */
int trial_open_base(struct trial *trial, struct error *error);
void trial_close(struct trial *trial);

/* Makes the marks anew: a replay may have loaded a library that starting the program did not. */
int trial_mark(struct trial *trial, struct error *error);
/* Replays a test case on the head, and lists the changed blocks' counters that it hits. */
int trial_list_hits(struct trial *trial, struct test_case test, index_array *hit,
                    struct error *error);
/* For two such lists. */
bool hits_lack_any(const index_array *some, const index_array *all);
/* The options of a campaign on the head, with the user's limits. */
struct campaign_options trial_campaign(struct trial *trial);
/* Fails, with what the program said, if it turned out never to look at its input. */
int trial_check_input_is_read(struct trial *trial, struct error *error);
/*
 * Fuzzes the head within these limits, and counts the effort. The campaign stays open if it can.
 * Otherwise the oracles get their overtime only if this `is_last`.
 */
int trial_fuzz(struct trial *trial, uint64_t time_limit, uint64_t run_limit, bool is_last,
               struct error *error);
/* Gives the oracles of an open campaign their overtime. */
int trial_finish_campaign(struct trial *trial, struct error *error);
void trial_close_campaign(struct trial *trial);

#endif
