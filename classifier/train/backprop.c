#include "classifier/train/backprop.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

enum {
    BLOCK = 8
};

/* What is kept is scaled up, so that inference needs no correction. */
static void draw_mask(struct tape *tape, float *mask, size_t count)
{
    uint32_t odds = (uint32_t)(tape->dropout * 256);
    float kept = 256 / (float)(256 - odds);
    uint64_t bits = 0;

    for (size_t i = 0; i < count; i++, bits >>= 8) {
        bits = i % 8 ? bits : rng_next(&tape->rng);
        mask[i] = (float)((bits & 0xff) >= odds) * kept;
    }
}

float backprop_forward(const struct lstm *lstm, const struct sample *sample, struct tape *tape)
{
    float margin = lstm->offset, input[LSTM_EMBEDDING], greatest[LSTM_UNITS] = {0};

    for (uint32_t t = 0; t < sample->terms.count; t++) {
        const float *outputs = tape->states[t + 1].outputs;

        draw_mask(tape, tape->input_masks[t], LSTM_EMBEDDING);
        for (size_t i = 0; i < LSTM_EMBEDDING; i++)
            input[i] = lstm->embeddings[sample->terms.items[t]][i] * tape->input_masks[t][i];
        lstm_step(lstm, input, &tape->states[t], &tape->states[t + 1]);
        for (size_t i = 0; i < LSTM_UNITS; i++)
            if (t == 0 || outputs[i] > greatest[i]) {
                greatest[i] = outputs[i];
                tape->peaks[i] = t + 1;
            }
    }
    draw_mask(tape, tape->output_mask, LSTM_UNITS);
    for (size_t i = 0; i < LSTM_UNITS; i++)
        margin += lstm->read_out[i] * tape->output_mask[i] * greatest[i];
    return margin;
}

/* From the slopes of a step's outputs and cells to those of its sums and of the earlier cells. */
INLINE void through_gates(const struct lstm_state *before, const struct lstm_state *state,
                          const float *output_slopes, float *cell_slopes, float *sum_slopes)
{
#pragma omp simd
    for (size_t i = 0; i < LSTM_UNITS; i++) {
        float in = state->gates[GATE_INPUT + i], forget = state->gates[GATE_FORGET + i];
        float out = state->gates[GATE_OUTPUT + i], candidate = state->gates[GATE_CANDIDATE + i];
        float squashed = state->squashed[i];
        float cell = cell_slopes[i] + output_slopes[i] * out * (1 - squashed * squashed);

        sum_slopes[GATE_INPUT + i] = cell * candidate * 2 * in * (1 - in);
        sum_slopes[GATE_FORGET + i] = cell * before->cells[i] * 2 * forget * (1 - forget);
        sum_slopes[GATE_OUTPUT + i] = output_slopes[i] * squashed * 2 * out * (1 - out);
        sum_slopes[GATE_CANDIDATE + i] = cell * in * (1 - candidate * candidate);
        cell_slopes[i] = cell * forget;
    }
}

INLINE void through_weights(const struct lstm *lstm, const float *sum_slopes, float *input_slopes)
{
    const lanes *slopes = (const lanes *)sum_slopes;

    for (size_t i = 0; i < LSTM_INPUTS; i++) {
        const lanes *weights = (const lanes *)lstm->weights[i];
        lanes sum = {0};

#pragma GCC unroll 16
        for (size_t j = 0; j < LSTM_SUMS / LANES; j++)
            sum += weights[j] * slopes[j];
        input_slopes[i] =
            ((sum[0] + sum[1]) + (sum[2] + sum[3])) + ((sum[4] + sum[5]) + (sum[6] + sum[7]));
    }
}

/* All steps at once, so that each row of the gradient is loaded and stored only once. */
INLINE void add_weight_slopes(const struct tape *tape, uint32_t steps, struct lstm *gradient)
{
    for (size_t first = 0; first < LSTM_SUMS; first += BLOCK * LANES)
        for (size_t i = 0; i < LSTM_INPUTS; i++) {
            lanes sums[BLOCK] = {0};

            for (uint32_t t = 0; t < steps; t++) {
#pragma GCC unroll 8
                for (size_t j = 0; j < BLOCK; j++)
                    sums[j] += tape->states[t + 1].inputs[i] *
                               ((const lanes *)(tape->sum_slopes[t] + first))[j];
            }
#pragma GCC unroll 8
            for (size_t j = 0; j < BLOCK; j++)
                ((lanes *)(gradient->weights[i] + first))[j] += sums[j];
        }
}

VECTORISED static void through_time(const struct lstm *lstm, const struct sample *sample,
                                    struct tape *tape, const float *peak_slopes,
                                    struct lstm *gradient)
{
    float input_slopes[LSTM_INPUTS] = {0}, cell_slopes[LSTM_UNITS] = {0};
    float *output_slopes = input_slopes + LSTM_EMBEDDING;

    for (uint32_t t = sample->terms.count; t-- > 0;) {
        float *embedding = gradient->embeddings[sample->terms.items[t]];

        for (size_t i = 0; i < LSTM_UNITS; i++)
            output_slopes[i] += tape->peaks[i] == t + 1 ? peak_slopes[i] : 0;
        through_gates(&tape->states[t], &tape->states[t + 1], output_slopes, cell_slopes,
                      tape->sum_slopes[t]);
        through_weights(lstm, tape->sum_slopes[t], input_slopes);
#pragma omp simd
        for (size_t i = 0; i < LSTM_SUMS; i++)
            gradient->biases[i] += tape->sum_slopes[t][i];
#pragma omp simd
        for (size_t i = 0; i < LSTM_EMBEDDING; i++)
            embedding[i] += input_slopes[i] * tape->input_masks[t][i];
    }
    add_weight_slopes(tape, sample->terms.count, gradient);
}

void backprop_backward(const struct lstm *lstm, const struct sample *sample, struct tape *tape,
                       float slope, struct lstm *gradient)
{
    float peak_slopes[LSTM_UNITS];

    gradient->offset += slope;
    for (size_t i = 0; i < LSTM_UNITS; i++) {
        float masked = slope * tape->output_mask[i];

        gradient->read_out[i] += masked * tape->states[tape->peaks[i]].outputs[i];
        peak_slopes[i] = masked * lstm->read_out[i];
    }
    through_time(lstm, sample, tape, peak_slopes, gradient);
}
