/* From a description to the numbers that a model takes. */
#ifndef GIMLET_CLASSIFIER_TERMS_H
#define GIMLET_CLASSIFIER_TERMS_H

#include "common/base/intern.h"

enum model_kind {
    MODEL_SVM,
    MODEL_LSTM,
    MODEL_KINDS,
};

enum {
    /* A longer sequence is cut. It needs no padding, since the network stops at its end. */
    SEQUENCE_LIMIT = 96
};

/*
 * Calls `take` with each term that a model of this kind sees. An LSTM sees them as they are. An SVM
 * knows no order, so it gets each token with its part, as in "IF:null", and each fact also with the
 * first, as in "exit=return.zero&type=pointer".
 */
void terms_each(enum model_kind kind, struct bytes description,
                void (*take)(void *context, const char *term), void *context);

/*
 * Replaces `indexes` with the terms' places in the vocabulary. For an SVM they are sorted and
 * distinct. For an LSTM they are in order, and 0 stands for a term that is unknown.
 */
void terms_encode(enum model_kind kind, const struct interned *vocabulary, struct bytes description,
                  index_array *indexes);

/* What a term that is present counts for in an SVM's input. */
float term_scale(const char *term);

#endif
