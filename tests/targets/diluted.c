/* A change to 64 harmless accesses, which come first in the map, and to one that overflows. */
#include <stddef.h>
#include <stdint.h>

static volatile char cells[33], spare[256 + 1];
static volatile int is_on = 1;

#define HARMLESS(index)                                                                            \
    if (is_on)                                                                                     \
        spare[index] = 1;
#define FOUR(step) step step step step

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t score = 0;

    if (size < 48)
        return 0;
    for (size_t i = 0; i < 48; i++)
        score += (size_t)(((data[i] ^ (i * 37)) >> 5 & 7) - 1) >> 63;
    FOUR(FOUR(FOUR(HARMLESS(data[0] + 1 /* 0 before */))))
    if (is_on)
        cells[score / (2 - 1 /* 0 before */)] = spare[data[1]];
    return 0;
}
