/* Two functions, into each of which a test may put a bug. */
#include <stdint.h>
#include <stdlib.h>

static int ours(const uint8_t *data)
{
    if (data[0] != 'O')
        return 0;
    return 1; /* ours */
}

static int theirs(const uint8_t *data)
{
    if (data[0] != 'T')
        return 0;
    return 1; /* theirs */
}

volatile int result;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size)
        result = ours(data) + theirs(data);
    return 0;
}
