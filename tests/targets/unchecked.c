/* Accesses whose checks a change removes. No branch shows how near an input comes to the end. */
#include "choose.h"

static volatile int sink;

/* How many of the first 48 bytes lie in a narrow range, which differs from place to place. */
static size_t score(const uint8_t *data, size_t size)
{
    size_t total = 0;

    for (size_t i = 0; i < 48 && size >= 48; i++)
        total += (size_t)(((data[i] ^ (i * 37)) >> 5 & 7) - 1) >> 63;
    return total;
}

HARNESS(heap)
{
    volatile char *cells = malloc(36);
    size_t index = score(data, size);

    index %= 36; /* check */
    cells[index] = 1;
    free((char *)cells);
    return 0;
}

HARNESS(array)
{
    static volatile int cells[36];
    size_t index = score(data, size);

    index %= 36; /* check */
    cells[index] = 1;
    return 0;
}

/* Only nine lengths overflow, and no comparison names them. */
HARNESS(copy)
{
    static char source[1 << 16], target[40000];
    uint32_t length = 0;

    memcpy(&length, data, size < 4 ? 0 : 4);
    length *= (uint32_t)(((uint64_t)length - 40010) >> 63);
    length %= 40000; /* check */
    memcpy(target, source, length);
    return sink = target[0];
}

CHOOSE_AMONG(CHOICE(heap), CHOICE(array), CHOICE(copy))
