/* Whole numbers that an input holds as text: in hexadecimal, octal or decimal. */
#ifndef GIMLET_FUZZER_STAGES_DIGITS_H
#define GIMLET_FUZZER_STAGES_DIGITS_H

#include <stdbool.h>

#include "common/base/buffer.h"

/* A number of fewer than three digits would be found by chance, and so never is. */
bool digits_stand_in(struct bytes input, uint64_t number);

/*
 * Writes `wanted` over the first `seen`, in the same notation. No byte moves, so it fails if
 * `wanted` needs more room than `seen` and its leading zeros take.
 */
bool digits_overwrite(struct buffer *input, uint64_t seen, uint64_t wanted);

#endif
