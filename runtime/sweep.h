/* Checking slots for unseen features: the one thing that is done to every slot after every run. */
#ifndef GIMLET_RUNTIME_SWEEP_H
#define GIMLET_RUNTIME_SWEEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Hit counts fall into eight buckets: 1, 2, 3, 4-7, 8-15, 16-31, 32-127 and 128-255. */
static inline unsigned bucket_of(uint8_t count)
{
    if (count < 4)
        return count - 1U;
    return count >= 128 ? 7 : count >= 32 ? 6 : 32U - (unsigned)__builtin_clz(count);
}

/*
 * Returns whether any slot is in a bucket that `seen` lacks. Clears the slots, except in the
 * 32-byte chunks that hold such a slot. `size` is a multiple of 128, and both arrays are aligned
 * to 32.
 */
typedef bool sweep_function(uint8_t *slots, const uint8_t *seen, size_t size);

sweep_function sweep_portable;
/* The fastest that this processor can run. */
sweep_function *sweep_best(void);

#endif
