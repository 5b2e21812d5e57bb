/* Sixteen values of one block that any mutation makes unusual: 65,535 sets of violations. */
#include <stddef.h>
#include <stdint.h>

static volatile unsigned sink;

#define FOUR(at) (data[at] + data[(at) + 1] + data[(at) + 2] + data[(at) + 3])

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 16)
        sink = FOUR(0) + FOUR(4) + FOUR(8) + FOUR(12);
    return 0;
}
