/* The gradient of the LSTM's loss on one sample, by backpropagation through time. */
#ifndef GIMLET_CLASSIFIER_TRAIN_BACKPROP_H
#define GIMLET_CLASSIFIER_TRAIN_BACKPROP_H

#include "classifier/lstm.h"
#include "classifier/terms.h"
#include "classifier/train/lesson.h"

/* Scratch space, and the source of the dropout's choices. */
struct tape {
    struct rng rng;
    float dropout; /* the share of inputs and of pooled outputs that is left out */
    struct lstm_state states[SEQUENCE_LIMIT + 1];
    float input_masks[SEQUENCE_LIMIT][LSTM_EMBEDDING], output_mask[LSTM_UNITS];
    uint32_t peaks[LSTM_UNITS]; /* the state in which each unit's output was greatest */
    float sum_slopes[SEQUENCE_LIMIT][LSTM_SUMS];
};

/* Returns the margin. The sample must have a term. */
float backprop_forward(const struct lstm *lstm, const struct sample *sample, struct tape *tape);
/* Adds to `gradient`, given the slope of the loss by the margin that the tape led to. */
void backprop_backward(const struct lstm *lstm, const struct sample *sample, struct tape *tape,
                       float slope, struct lstm *gradient);

#endif
