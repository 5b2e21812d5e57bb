#include "classifier/lstm.h"

#include <string.h>

enum {
    /* This many vectors of sums fit in registers. */
    BLOCK = 8
};

/* Lambert's continued fraction, within 1e-4. Unlike libm's tanhf(), it vectorises, and it is the
   same on every system. */
static inline __attribute__((always_inline)) void squash(float *values, size_t count)
{
    const float limit = 4.97F;

#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        float x = values[i];

        x = 0.5F * (__builtin_fabsf(x + limit) - __builtin_fabsf(x - limit));

        float s = x * x;

        values[i] = x * (135135 + s * (17325 + s * (378 + s))) /
                    (135135 + s * (62370 + s * (3150 + s * 28)));
    }
}

static inline __attribute__((always_inline)) void add_up(const struct lstm *lstm,
                                                         struct lstm_state *state)
{
    for (size_t first = 0; first < LSTM_SUMS; first += BLOCK * LANES) {
        lanes sums[BLOCK];

#pragma GCC unroll 8
        for (size_t j = 0; j < BLOCK; j++)
            sums[j] = ((const lanes *)(lstm->biases + first))[j];
        for (size_t i = 0; i < LSTM_INPUTS; i++) {
#pragma GCC unroll 8
            for (size_t j = 0; j < BLOCK; j++)
                sums[j] += state->inputs[i] * ((const lanes *)(lstm->weights[i] + first))[j];
        }
#pragma GCC unroll 8
        for (size_t j = 0; j < BLOCK; j++)
            ((lanes *)(state->gates + first))[j] = sums[j];
    }
}

VECTORISED static void step(const struct lstm *lstm, const struct lstm_state *before,
                            struct lstm_state *after)
{
    float *gates = after->gates;

    add_up(lstm, after);
    squash(gates, LSTM_SUMS);
    /* This is the logistic function of twice the sum. */
#pragma omp simd
    for (size_t i = 0; i < GATE_CANDIDATE; i++)
        gates[i] = 0.5F + 0.5F * gates[i];
#pragma omp simd
    for (size_t i = 0; i < LSTM_UNITS; i++)
        after->squashed[i] = after->cells[i] = gates[GATE_FORGET + i] * before->cells[i] +
                                               gates[GATE_INPUT + i] * gates[GATE_CANDIDATE + i];
    squash(after->squashed, LSTM_UNITS);
#pragma omp simd
    for (size_t i = 0; i < LSTM_UNITS; i++)
        after->outputs[i] = gates[GATE_OUTPUT + i] * after->squashed[i];
}

void lstm_step(const struct lstm *lstm, const float embedding[LSTM_EMBEDDING],
               const struct lstm_state *before, struct lstm_state *after)
{
    memcpy(after->inputs, embedding, LSTM_EMBEDDING * sizeof(float));
    memcpy(after->inputs + LSTM_EMBEDDING, before->outputs, sizeof before->outputs);
    step(lstm, before, after);
}

float lstm_margin(const struct lstm *lstm, const uint32_t *terms, uint32_t count)
{
    struct lstm_state states[2] = {0};
    float greatest[LSTM_UNITS] = {0}, margin = lstm->offset;

    for (uint32_t t = 0; t < count; t++) {
        struct lstm_state *after = &states[(t + 1) % 2];

        lstm_step(lstm, lstm->embeddings[terms[t]], &states[t % 2], after);
        for (size_t i = 0; i < LSTM_UNITS; i++)
            greatest[i] = t == 0 ? after->outputs[i] : MAX(greatest[i], after->outputs[i]);
    }
    for (size_t i = 0; i < LSTM_UNITS; i++)
        margin += lstm->read_out[i] * greatest[i];
    return margin;
}
