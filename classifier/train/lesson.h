/* What the learning algorithms take: sequences of numbers with labels, and nothing of source. */
#ifndef GIMLET_CLASSIFIER_TRAIN_LESSON_H
#define GIMLET_CLASSIFIER_TRAIN_LESSON_H

#include "common/base/intern.h"
#include "common/base/rng.h"

struct sample {
    index_array terms; /* from terms_encode() */
    bool is_error;
    bool is_trusted; /* its label is from a label file, not from a rule */
};

struct lesson {
    const struct interned *vocabulary;
    ARRAY(struct sample) samples; /* of both labels */
    uint64_t seed;
    uint32_t threads; /* at least 1; the result does not depend on it */
    uint32_t epochs;  /* of an LSTM, or of adapting */
    bool adapts;      /* the parameters are those of a trained model, to be moved only a little */
    const struct notices *progress;
};

static inline void shuffle(uint32_t *items, uint32_t count, struct rng *rng)
{
    for (; count > 1; count--) {
        uint32_t other = rng_below(rng, count), item = items[other];

        items[other] = items[count - 1];
        items[count - 1] = item;
    }
}

/* In [-limit, limit). */
static inline float rng_around_zero(struct rng *rng, float limit)
{
    return (float)(2 * rng_unit(rng) - 1) * limit;
}

#endif
