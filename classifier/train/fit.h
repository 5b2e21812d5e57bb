/* From labelled descriptions to a model's terms and parameters. */
#ifndef GIMLET_CLASSIFIER_TRAIN_FIT_H
#define GIMLET_CLASSIFIER_TRAIN_FIT_H

#include "classifier/model.h"
#include "classifier/train/lesson.h"

struct exercise {
    const char *description;
    uint32_t project;
    bool is_error, is_trusted;
};

typedef ARRAY(struct exercise) exercise_array;

/*
 * Replaces the terms and parameters of `model`, whose kind is set, or adapts those that it has.
 * `settings` is a lesson without its vocabulary and samples. Fails, with the model as it was,
 * unless there are exercises of both labels.
 */
int model_fit(struct model *model, const exercise_array *exercises, struct lesson settings,
              struct error *error);

bool model_says_error(const struct model *model, const char *description);

#endif
