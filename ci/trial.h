/* The state of one gimlet ci, for the files that make up its steps. */
#ifndef GIMLET_CI_TRIAL_H
#define GIMLET_CI_TRIAL_H

#include "ci/side.h"
#include "patchmap/marks/marks.h"

/* In a finding's folder: an input that shows its bug on the base. */
#define BASE_INPUT "base-input"

struct trial {
    const struct ci_options *options;
    struct verdict *verdict;
    struct store store;
    struct change *change;
    struct side head, base;
    struct marks marks;    /* in the head's program */
    symptom_array on_base; /* all that the base has shown */
    bool has_suspect;      /* a finding that may fail the run */
};

/* ci.c */
/* Makes the marks anew: a replay may have loaded a library that starting the program did not. */
int trial_mark(struct trial *trial, struct error *error);

/* learning.c */
/* As side_open_head(), but with checks around the change. The verdict counts the effort spent. */
int learning_open_head(struct trial *trial, struct error *error);

/* sorting.c */
/* Takes in a finding of the head's campaign, and tries its input on the base. */
int sorting_admit(struct trial *trial, const struct finding *finding, struct error *error);
/* Looks for each finding on the base, by all means, and then decides where it stands. */
int sorting_finish(struct trial *trial, struct error *error);
/* Matches the findings with what the base has shown. Returns whether it has shown them all. */
bool sorting_match(struct trial *trial);

/* base_search.c */
/* Fuzzes the base, aimed at the sites that it has not yet failed at. */
int base_search(struct trial *trial, struct error *error);

/* reach.c */
/* Replays the campaign, renews the marks, and gives each changed line its status. */
int reach_assess(struct trial *trial, struct error *error);

#endif
