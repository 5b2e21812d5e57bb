/* Random changes to an input. They need only libc, so that they can run inside the target. */
#ifndef GIMLET_RUNTIME_MUTATE_MUTATE_H
#define GIMLET_RUNTIME_MUTATE_MUTATE_H

#include "common/base/rng.h"
#include "common/formats/protocol.h"

/* Either pointer may be NULL. */
struct mutator {
    struct rng rng;
    const struct pool *pool;
    const struct hints *hints;
};

/* These change `data`, which has room for `max_size` bytes, and return its new size. */

/* Applies a stack of random mutations. */
uint32_t mutate(struct mutator *mutator, uint8_t *data, uint32_t size, uint32_t max_size);
/* Applies as much of the edit as fits, and keeps the fields of `layout` right. That may be NULL. */
uint32_t edit_apply(const struct edit *edit, const struct length_fields *layout, uint8_t *data,
                    uint32_t size, uint32_t max_size);
/* Repeats one piece up to `copies` times. The piece depends only on the input and the mutator. */
uint32_t mutate_repeat(struct mutator mutator, uint32_t copies, uint8_t *data, uint32_t size,
                       uint32_t max_size);

#endif
