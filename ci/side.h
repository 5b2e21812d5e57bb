/* One of the two revisions that gimlet ci compares: its tree, and the program built there. */
#ifndef GIMLET_CI_SIDE_H
#define GIMLET_CI_SIDE_H

#include "ci/ci.h"
#include "fuzzer/triage/replay.h"

/* A zeroed one is closed. */
struct side {
    char *root;
    char *scratch;     /* the base's: a temporary folder around its tree */
    string_array argv; /* ends in NULL */
    struct target_options options;
    struct target *target; /* NULL until it is built */
    struct replayer replayer;
};

int side_open_head(struct side *head, const struct ci_options *options, const char *root,
                   struct error *error);
int side_open_base(struct side *base, const struct ci_options *options, const struct side *head,
                   const char *commit, struct error *error);
/* Removes the base's tree too. */
void side_close(struct side *side);

/* Appends the symptom and returns 1 if the input fails, or else returns 0, or -1 on an error. */
int side_replay(struct side *side, struct test_case test, symptom_array *symptoms,
                struct error *error);
/* As side_replay(). */
int side_replay_file(struct side *side, const char *path, symptom_array *symptoms,
                     struct error *error);

#endif
