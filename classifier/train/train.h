/* Training from source trees: label, hold some out, fit on the rest, and score that model. */
#ifndef GIMLET_CLASSIFIER_TRAIN_TRAIN_H
#define GIMLET_CLASSIFIER_TRAIN_TRAIN_H

#include "classifier/train/labels.h"
#include "classifier/train/score.h"

enum split {
    SPLIT_PROJECTS, /* a quarter of the folders, or of the files of a single one */
    SPLIT_BRANCHES, /* as published: 60% to train, 20% to validate and 20% to test */
    SPLIT_NONE,
};

struct training {
    enum model_kind kind;
    bool insists_on_kind; /* so a model of another kind is refused as the start */
    const char *start;    /* the file of a model to adapt, which sets the kind; or NULL */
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

/* Of the model that train() gives, on what it did not see. A count of 0 means no score. */
struct training_report {
    string_array held_out; /* the caller frees this */
    struct score by_labels, by_rules, validation;
    struct score of_start; /* of the model that was adapted, against both kinds of label */
};

/* Both results need freeing after an error too. */
int train(const struct training *training, struct model *model, struct training_report *report,
          struct error *error);

#endif
