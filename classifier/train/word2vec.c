#include "classifier/train/word2vec.h"

#include <math.h>
#include <stdlib.h>

#include "classifier/terms.h"

#define FIRST_RATE 0.05F
/* Terms with a greater share of the text than this are often passed over. */
#define COMMON_SHARE 1e-3

enum {
    PASSES = 3,
    WINDOW = 4,
    NEGATIVES = 4,
    NOISE_SIZE = 1 << 16,
};

struct learner {
    float (*embeddings)[LSTM_EMBEDDING], (*neighbours)[LSTM_EMBEDDING];
    float *keep_chances;
    uint32_t noise[NOISE_SIZE]; /* each term in proportion to its count to the power of 3/4 */
    struct rng rng;
    float rate;
};

static void count_terms(struct learner *learner, const struct lesson *lesson)
{
    uint32_t term_count = lesson->vocabulary->strings.count, filled = 0;
    double *counts = memory_zeroed(term_count, sizeof *counts), total = 0, mass = 0, passed = 0;

    array_each(sample, &lesson->samples) {
        total += sample->terms.count;
        array_each(term, &sample->terms)
            counts[*term]++;
    }
    for (uint32_t term = 0; term < term_count; term++)
        mass += pow(counts[term], 0.75);
    for (uint32_t term = 0; term < term_count; term++) {
        learner->keep_chances[term] = (float)sqrt(COMMON_SHARE * total / (counts[term] + 1));
        passed += pow(counts[term], 0.75);
        while (filled < NOISE_SIZE && filled * mass < passed * NOISE_SIZE)
            learner->noise[filled++] = term;
    }
    free(counts);
}

static float dot(const float *a, const float *b)
{
    float sum = 0;

#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < LSTM_EMBEDDING; i++)
        sum += a[i] * b[i];
    return sum;
}

static void add_scaled(float *to, const float *from, float factor)
{
#pragma omp simd
    for (size_t i = 0; i < LSTM_EMBEDDING; i++)
        to[i] += factor * from[i];
}

/* Draws a term toward a real neighbour, and away from some random ones. */
static void learn_pair(struct learner *learner, uint32_t term, uint32_t neighbour)
{
    float *own = learner->embeddings[term], change[LSTM_EMBEDDING] = {0};

    for (int draw = 0; draw <= NEGATIVES; draw++) {
        uint32_t other = draw ? learner->noise[rng_below(&learner->rng, NOISE_SIZE)] : neighbour;
        float *theirs = learner->neighbours[other];
        float step = learner->rate * ((other == neighbour) - 1 / (1 + expf(-dot(own, theirs))));

        add_scaled(change, theirs, step);
        add_scaled(theirs, own, step);
    }
    add_scaled(own, change, 1);
}

static void learn_sequence(struct learner *learner, const index_array *terms)
{
    uint32_t kept[SEQUENCE_LIMIT], count = 0;

    array_each(term, terms)
        if (rng_unit(&learner->rng) < learner->keep_chances[*term])
            kept[count++] = *term;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t reach = 1 + rng_below(&learner->rng, WINDOW);

        for (uint32_t near = at - MIN(at, reach); near < count && near <= at + reach; near++)
            if (near != at)
                learn_pair(learner, kept[at], kept[near]);
    }
}

void word2vec_fit(const struct lesson *lesson, float (*embeddings)[LSTM_EMBEDDING])
{
    uint32_t term_count = lesson->vocabulary->strings.count, count = lesson->samples.count;
    struct learner *learner = memory_zeroed(1, sizeof *learner);

    learner->embeddings = embeddings;
    learner->neighbours = memory_zeroed(term_count, sizeof *learner->neighbours);
    learner->keep_chances = memory_zeroed(term_count, sizeof *learner->keep_chances);
    learner->rng.state = lesson->seed;
    count_terms(learner, lesson);
    for (uint32_t term = 0; term < term_count; term++)
        for (size_t i = 0; i < LSTM_EMBEDDING; i++)
            embeddings[term][i] = rng_around_zero(&learner->rng, 0.5F / LSTM_EMBEDDING);
    for (uint32_t pass = 0, done = 0; pass < PASSES; pass++)
        array_each(sample, &lesson->samples) {
            learner->rate = FIRST_RATE * (1 - (float)done++ / (float)(PASSES * count));
            learn_sequence(learner, &sample->terms);
        }
    for (uint32_t term = 0; term < term_count; term++)
        add_scaled(embeddings[term], embeddings[term],
                   1 / sqrtf(dot(embeddings[term], embeddings[term])) - 1);
    free(learner->keep_chances);
    free(learner->neighbours);
    free(learner);
}
