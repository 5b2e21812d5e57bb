/*
 * Which statuses mean failure. C has several conventions, so this is observed: what a call returns
 * for the input that goes deepest is a success, and what it returns instead for noise is a failure.
 * If noise never gets as far as the call, the shallowest input that does stands in for it.
 */
#ifndef GIMLET_HARNESS_STATUSES_H
#define GIMLET_HARNESS_STATUSES_H

#include "harness/samples.h"
#include "harness/scenario.h"

/* A zeroed one has seen nothing. */
struct statuses {
    struct observed_status {
        struct observation {
            int64_t value;
            uint32_t depth;
        } by_order[SAMPLE_LIMIT];
        uint32_t count;
        bool has_noise; /* as the first */
    } by_id[CALL_LIMIT];
};

/* `output` is a trial run's standard error, and `depth` how many blocks it covered. Noise is first.
 */
void statuses_note(struct statuses *statuses, struct bytes output, bool is_noise, uint32_t depth);
void statuses_apply(const struct statuses *statuses, const struct api *api,
                    struct scenario *scenario);

#endif
