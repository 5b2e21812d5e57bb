/* A linear SVM through LibSVM, folded into one weight for each term. */
#ifndef GIMLET_CLASSIFIER_TRAIN_SVM_FIT_H
#define GIMLET_CLASSIFIER_TRAIN_SVM_FIT_H

#include "classifier/train/lesson.h"

/*
 * Fills the zeroed `parameters` as struct model wants them. If `margins` is not NULL, it gets
 * LibSVM's own decision value for each sample.
 */
void svm_fit(const struct lesson *lesson, float *parameters, double *margins);

/* Corrects trained parameters where they fail the lesson. LibSVM can only start from nothing. */
void svm_adapt(const struct lesson *lesson, float *parameters);

#endif
