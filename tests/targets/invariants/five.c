/*
 * Five settings must each have a rare value at once. They meet in one block and without a
 * comparison, so no edge or hook tells an input with four of them from one with none.
 */
#include <stddef.h>
#include <stdint.h>

static volatile unsigned sink;

/* 1 for just one value of the byte. */
#define IS(byte, value) ((((unsigned)(byte) ^ (value)) - 1) >> 31)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size != 10)
        return 0;

    unsigned width = IS(data[0] >> 3, 21), height = IS(data[2] >> 3, 26);
    unsigned depth = IS(data[4] >> 3, 19), planes = IS(data[6] >> 3, 29);
    unsigned filter = IS(data[8] >> 3, 22);

    sink = 1000 / (5 - width - height - depth - planes - filter);
    return 0;
}
