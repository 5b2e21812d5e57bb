/* Embeddings by skip-gram with negative sampling (Mikolov and others, 2013). */
#ifndef GIMLET_CLASSIFIER_TRAIN_WORD2VEC_H
#define GIMLET_CLASSIFIER_TRAIN_WORD2VEC_H

#include "classifier/lstm.h"
#include "classifier/train/lesson.h"

/* Fills an embedding of length 1 for each term. The samples' labels play no part. */
void word2vec_fit(const struct lesson *lesson, float (*embeddings)[LSTM_EMBEDDING]);

#endif
