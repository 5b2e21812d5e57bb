/* Training the LSTM: word2vec for a start, then Adam on small batches, with dropout. */
#ifndef GIMLET_CLASSIFIER_TRAIN_LSTM_FIT_H
#define GIMLET_CLASSIFIER_TRAIN_LSTM_FIT_H

#include "classifier/lstm.h"
#include "classifier/train/lesson.h"

/* `lstm` has room for the lesson's vocabulary. */
void lstm_fit(const struct lesson *lesson, struct lstm *lstm);

#endif
