/* The tests edit this by its comments. Bugs write through a null pointer. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

int *volatile nowhere;
int total;

void unused(const uint8_t *data)
{
    total += data[0]; /* unused */
}

void store(const uint8_t *data)
{
    if (data[0] == 'x')
        total++; /* store */
    if (data[0] == 'y')
        total--; /* second store */
}

static uint64_t digest(const uint8_t *data, size_t size)
{
    uint64_t hash = 1;

    while (size--)
        hash = (hash ^ *data++) * 0x9e3779b97f4a7c15U;
    return hash;
}

void parse(const uint8_t *data, size_t size)
{
    if (size < 2)
        return;
    if (data[0] == 'S')
        store(data + 1);
    /* feature */
    if (digest(data, size) == 0x1234567890abcdefU)
        total += 2; /* locked */
#ifdef NEVER_DEFINED
    total += 3; /* inactive */
#endif
}
