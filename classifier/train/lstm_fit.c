#include "classifier/train/lstm_fit.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "classifier/train/backprop.h"
#include "classifier/train/word2vec.h"

#define DROPOUT 0.25F
#define FIRST_RATE 0.01F
#define FIRST_ADAPTING_RATE 0.0005F
#define MEAN_DECAY 0.9F
#define SQUARE_DECAY 0.99F
#define EPSILON 1e-5F

enum {
    /* A batch is always split in the same way, so that sums do not depend on the threads. */
    SHARDS = 4,
    SHARD_SIZE = 16,
    BATCH_SIZE = SHARDS * SHARD_SIZE,
    /* How often a sample from a label file comes up in an epoch. */
    TRUSTED_REPEATS = 3,
};

struct shard {
    struct tape tape;
    struct lstm *gradient;
    double loss;
};

struct trainer {
    const struct lesson *lesson;
    struct lstm *lstm;
    size_t size;
    float *means, *squares; /* Adam's running averages */
    uint32_t steps, total_steps;
    index_array order;
    uint32_t batch; /* where it starts in the order */
    uint32_t next_shard;
    struct shard shards[SHARDS];
};

static void run_shard(struct trainer *trainer, uint32_t index)
{
    struct shard *shard = &trainer->shards[index];
    uint32_t first = trainer->batch + index * SHARD_SIZE;

    for (uint32_t at = first; at < first + SHARD_SIZE && at < trainer->order.count; at++) {
        const struct sample *sample = &trainer->lesson->samples.items[trainer->order.items[at]];
        float chance = 1 / (1 + expf(-backprop_forward(trainer->lstm, sample, &shard->tape)));

        shard->loss -= logf(fmaxf(sample->is_error ? chance : 1 - chance, 1e-6F));
        backprop_backward(trainer->lstm, sample, &shard->tape,
                          (chance - (float)sample->is_error) / BATCH_SIZE, shard->gradient);
    }
}

static void *run_shards(void *context)
{
    struct trainer *trainer = context;

    for (uint32_t index;
         (index = __atomic_fetch_add(&trainer->next_shard, 1, __ATOMIC_RELAXED)) < SHARDS;)
        run_shard(trainer, index);
    return NULL;
}

/* A thread costs little beside a batch. If one cannot be started, the others do its share. */
static void run_batch(struct trainer *trainer)
{
    pthread_t helpers[SHARDS];
    uint32_t started = 0;

    trainer->next_shard = 0;
    while (started + 1 < trainer->lesson->threads && started + 1 < SHARDS &&
           pthread_create(&helpers[started], NULL, run_shards, trainer) == 0)
        started++;
    run_shards(trainer);
    while (started)
        pthread_join(helpers[--started], NULL);
}

/* Also clears the gradients. The rate falls to zero in a straight line. */
static void take_adam_step(struct trainer *trainer)
{
    float *parameters = (float *)trainer->lstm, *means = trainer->means,
          *squares = trainer->squares;
    float left = 1 - (float)trainer->steps++ / (float)trainer->total_steps;
    float first = trainer->lesson->adapts ? FIRST_ADAPTING_RATE : FIRST_RATE;
    float rate = first * left * sqrtf(1 - powf(SQUARE_DECAY, (float)trainer->steps)) /
                 (1 - powf(MEAN_DECAY, (float)trainer->steps));

    for (size_t i = 0; i < trainer->size; i++) {
        float slope = 0;

        for (size_t s = 0; s < SHARDS; s++) {
            slope += ((float *)trainer->shards[s].gradient)[i];
            ((float *)trainer->shards[s].gradient)[i] = 0;
        }
        /* The embedding of a term that is not in the batch stays, and so do its averages. */
        if (slope == 0)
            continue;
        means[i] += (1 - MEAN_DECAY) * (slope - means[i]);
        squares[i] += (1 - SQUARE_DECAY) * (slope * slope - squares[i]);
        parameters[i] -= rate * means[i] / (sqrtf(squares[i]) + EPSILON);
    }
}

/* Returns the mean loss. */
static double run_epoch(struct trainer *trainer, struct rng *rng)
{
    double loss = 0;

    shuffle(trainer->order.items, trainer->order.count, rng);
    for (trainer->batch = 0; trainer->batch < trainer->order.count; trainer->batch += BATCH_SIZE) {
        run_batch(trainer);
        take_adam_step(trainer);
    }
    for (size_t s = 0; s < SHARDS; s++) {
        loss += trainer->shards[s].loss;
        trainer->shards[s].loss = 0;
    }
    return loss / trainer->order.count;
}

static void start_weights(struct lstm *lstm, struct rng *rng)
{
    const float limit = 1 / sqrtf(LSTM_INPUTS);

    for (size_t i = 0; i < LSTM_INPUTS; i++)
        for (size_t j = 0; j < LSTM_SUMS; j++)
            lstm->weights[i][j] = rng_around_zero(rng, limit);
    for (size_t i = 0; i < LSTM_UNITS; i++) {
        lstm->read_out[i] = rng_around_zero(rng, limit);
        /* Remember at first, so that gradients reach the early terms. */
        lstm->biases[GATE_FORGET + i] = 1;
    }
}

static struct trainer *trainer_create(const struct lesson *lesson, struct lstm *lstm,
                                      struct rng *rng)
{
    struct trainer *trainer = memory_zeroed(1, sizeof *trainer);

    trainer->lesson = lesson;
    trainer->lstm = lstm;
    trainer->size = lstm_size(lesson->vocabulary->strings.count);
    trainer->means = memory_zeroed(trainer->size, sizeof(float));
    trainer->squares = memory_zeroed(trainer->size, sizeof(float));
    for (size_t s = 0; s < SHARDS; s++) {
        trainer->shards[s].gradient = memory_zeroed(trainer->size, sizeof(float));
        trainer->shards[s].tape.rng.state = rng_next(rng);
        trainer->shards[s].tape.dropout = DROPOUT;
    }
    for (uint32_t i = 0; i < lesson->samples.count; i++)
        for (int left = lesson->samples.items[i].is_trusted ? TRUSTED_REPEATS : 1; left; left--)
            array_push(&trainer->order, i);
    trainer->total_steps = lesson->epochs * ((trainer->order.count + BATCH_SIZE - 1) / BATCH_SIZE);
    return trainer;
}

static void trainer_free(struct trainer *trainer)
{
    for (size_t s = 0; s < SHARDS; s++)
        free(trainer->shards[s].gradient);
    array_free(&trainer->order);
    free(trainer->means);
    free(trainer->squares);
    free(trainer);
}

void lstm_fit(const struct lesson *lesson, struct lstm *lstm)
{
    struct rng rng = {lesson->seed};
    struct trainer *trainer = trainer_create(lesson, lstm, &rng);

    if (!lesson->adapts) {
        word2vec_fit(lesson, lstm->embeddings);
        notice(lesson->progress, "word2vec has embedded %u terms",
               lesson->vocabulary->strings.count);
        start_weights(lstm, &rng);
    }
    for (uint32_t epoch = 1; epoch <= lesson->epochs; epoch++)
        notice(lesson->progress, "epoch %u of %u: loss %.4f", epoch, lesson->epochs,
               run_epoch(trainer, &rng));
    trainer_free(trainer);
}
