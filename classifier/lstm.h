/*
 * The network: an embedding for each term, one LSTM layer, the greatest output of each unit over
 * the sequence, and a linear read-out. Training and inference share this code.
 */
#ifndef GIMLET_CLASSIFIER_LSTM_H
#define GIMLET_CLASSIFIER_LSTM_H

#include "common/base/memory.h"

enum {
    LSTM_EMBEDDING = 24,
    LSTM_UNITS = 32,
    LSTM_INPUTS = LSTM_EMBEDDING + LSTM_UNITS,
    LSTM_SUMS = 4 * LSTM_UNITS,
    /* Where each gate's units start among the sums. */
    GATE_INPUT = 0,
    GATE_FORGET = LSTM_UNITS,
    GATE_OUTPUT = 2 * LSTM_UNITS,
    GATE_CANDIDATE = 3 * LSTM_UNITS,
};

/* Nothing but floats, so that it can also be treated as one array of them. */
struct lstm {
    float weights[LSTM_INPUTS][LSTM_SUMS];
    float biases[LSTM_SUMS];
    float read_out[LSTM_UNITS];
    float offset;
    float embeddings[][LSTM_EMBEDDING];
};

static inline size_t lstm_size(uint32_t term_count)
{
    return sizeof(struct lstm) / sizeof(float) + (size_t)term_count * LSTM_EMBEDDING;
}

/* All that one step computes, which backpropagation needs again. */
struct lstm_state {
    float inputs[LSTM_INPUTS]; /* the embedding, then the last step's outputs */
    float gates[LSTM_SUMS];
    float cells[LSTM_UNITS], squashed[LSTM_UNITS], outputs[LSTM_UNITS];
};

/* The state before the first step is all zeros. The two must be different objects. */
void lstm_step(const struct lstm *lstm, const float embedding[LSTM_EMBEDDING],
               const struct lstm_state *before, struct lstm_state *after);

/* The logarithm of the odds that a sequence is an error branch. */
float lstm_margin(const struct lstm *lstm, const uint32_t *terms, uint32_t count);

/*
 * For hot loops. No variant fuses a multiplication with an addition or reorders a sum, so every
 * processor gives the same bits, and the same source the same object.
 */
#ifdef __x86_64__
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif

typedef float lanes __attribute__((vector_size(32), aligned(4), may_alias));

enum {
    LANES = sizeof(lanes) / sizeof(float)
};

#endif
