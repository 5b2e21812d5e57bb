/* Training from source trees: label, hold some out, fit, score, and fit again on everything. */
#ifndef GIMLET_CLASSIFIER_TRAIN_TRAIN_H
#define GIMLET_CLASSIFIER_TRAIN_TRAIN_H

#include "classifier/train/labels.h"
#include "classifier/train/score.h"

enum split {
    SPLIT_PROJECTS, /* a quarter of the folders, or of the files of a single one */
    SPLIT_BRANCHES, /* as published: 60% to train, 20% to validate and 20% to test */
};

struct training {
    enum model_kind kind;
    string_array folders; /* each is a project */
    const struct rules *rules;
    const struct labels *labels;
    const char *wordnet; /* its folder, or NULL */
    bool use_heuristics; /* in place of the other rules */
    enum split split;
    string_array held_out; /* names of projects; if there are none, the seed chooses */
    uint32_t rule_limit;   /* how many branches the rules may label */
    uint32_t epochs, threads;
    uint64_t seed;
    struct notices progress;
};

/* Of a model that did not see what it is scored on. A score with a count of 0 was not taken. */
struct training_report {
    string_array held_out; /* the caller frees this */
    struct score by_labels, by_rules, validation;
};

/* Both results need freeing after an error too. */
int train(const struct training *training, struct model *model, struct training_report *report,
          struct error *error);

#endif
