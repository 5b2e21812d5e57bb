/* The few valid and invalid inputs on which every candidate is tried. */
#ifndef GIMLET_HARNESS_SAMPLES_H
#define GIMLET_HARNESS_SAMPLES_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

enum {
    SAMPLE_LIMIT = 64, /* so that a set of them fits a word */
    SAMPLE_SIZE_LIMIT = 1 << 16,
    NOISE_SAMPLE = 0, /* the one that no format is likely to accept */
};

/* A zeroed one is empty. */
struct samples {
    struct buffer inputs[SAMPLE_LIMIT];
    uint32_t count;
    bool has_seeds;
};

/* Takes noise, nothing, and a spread of the seeds; without seeds, some common kinds of text. */
int samples_start(struct samples *samples, const string_array *seed_folders, struct error *error);
/* Does nothing if it is there already, or there is no room. */
void samples_add(struct samples *samples, struct bytes input);
void samples_free(struct samples *samples);

#endif
