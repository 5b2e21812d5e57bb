/*
 * Which statuses mean failure. C has several conventions, so this is observed: what a call returns
 * for noise is a failure, and what it returns instead for the input that goes deepest is a success.
 */
#ifndef GIMLET_HARNESS_STATUSES_H
#define GIMLET_HARNESS_STATUSES_H

#include "harness/scenario.h"

/* A zeroed one has seen nothing. */
struct statuses {
    uint32_t noise_depth;
    struct observed_status {
        bool has_noise;
        int64_t for_noise, for_deepest;
        uint32_t depth; /* 0 while every status has been that for noise */
    } by_id[CALL_LIMIT];
};

/* `output` is a trial run's standard error, and `depth` how many blocks it covered. Noise is first.
 */
void statuses_note(struct statuses *statuses, struct bytes output, bool is_noise, uint32_t depth);
void statuses_apply(const struct statuses *statuses, const struct api *api,
                    struct scenario *scenario);

#endif
