/* Reads three rising numbers of two digits. Each function invites one kind of pruning. */
#include <stddef.h>
#include <stdint.h>

static volatile int level, shade, spare, flag;

/* A comparison is all that ties `used` to `room`, and nothing ties either to `colour`. */
static void classes(int used, int room, int colour, int loner, int (*pass)(int))
{
    flag = used == room;
    shade = colour * 3;
    pass(loner);
}

static void ranges(unsigned value)
{
    unsigned nibble = value & 15, next = value + 1;

    level = (int)nibble;
    spare = (int)next;
}

static void duplicates(int depth, int (*pass)(int))
{
    pass(depth);
    if (!spare)
        return;
    pass(depth);
}

static int same(int given)
{
    return given;
}

static int digits(const uint8_t *at)
{
    return (at[0] - '0') * 10 + at[1] - '0';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 6)
        return 0;
    classes(digits(data), digits(data + 2), digits(data + 4), digits(data + 4), same);
    ranges((unsigned)digits(data));
    duplicates(digits(data), same);
    return 0;
}
