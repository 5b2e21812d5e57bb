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
    struct marks marks;     /* in the head's program */
    symptom_array on_base;  /* all that the base has shown */
    struct verdict verdict; /* on this program alone */
    bool cannot_start;      /* the head crashes before any input */
    bool awaits_base;       /* so nothing can be judged yet */
    bool is_same;           /* the two builds are proved to be one program */
    bool has_run_seeds;     /* all of them, and beside the base */
    uint32_t corpus_size;
    uint64_t deadline; /* of the current campaign, or 0 */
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
/* The options of a campaign on the head, with the user's limits. */
struct campaign_options trial_campaign(struct trial *trial);
/* Fails, with what the program said, if it turned out never to look at its input. */
int trial_check_input_is_read(struct trial *trial, struct error *error);
/* Runs a campaign on the head, and counts its effort. */
int trial_fuzz(struct trial *trial, struct campaign_options options, struct error *error);

#endif
