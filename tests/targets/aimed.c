/* Puzzles for aiming. The tests' second commit adds the lines that end in "changed". */
#include "choose.h"

static volatile int sink;

static struct {
    int mode;
} state;

/* No edge and no operand in the input shows the way to the sum. */
HARNESS(guard)
{
    int sum = 0;

    for (size_t i = 0; i < size && i < 64; i++)
        sum += data[i] * (int)(i % 7 + 1);
    if (sum * 3 == 3 * 43210) {
        abort(); /* changed */
    }
    return 0;
}

/* The same steps are taken in either mode, but on other bytes, so only their being news in a run
   through the change leads through them again. */
__attribute__((noinline)) static void step_through(const uint8_t *data, int key)
{
    if ((data[0] ^ key) == 's' && (data[1] ^ key) == 't' && (data[2] ^ key) == 'e' &&
        (data[3] ^ key) == 'p' && (data[4] ^ key) == 's')
        sink = 100 / (key - 0x55);
}

__attribute__((noinline)) static void choose_mode(const uint8_t *data)
{
    state.mode = 0;
    if (data[5] == '!') {
        state.mode = 0x55; /* changed */
    }
}

HARNESS(apart)
{
    if (size >= 6) {
        choose_mode(data);
        step_through(data, state.mode);
    }
    return 0;
}

/* The option's value shows only in a short input, and the change needs one long seed as it is. */
HARNESS(two_parts)
{
    uint64_t option, body = 0;

    if (size < sizeof option)
        return 0;
    memcpy(&option, data + size - sizeof option, sizeof option);
    for (size_t i = 0; i < size - sizeof option; i++)
        body = body * 33 + (data[i] ^ '0');
    if (size < 100 ? option != 0xfeedfacecafebeef
                   : (option ^ option >> 9) != (0xfeedfacecafebeef ^ 0xfeedfacecafebeef >> 9))
        return 0;
    if (size == 3000 && body == 0) {
        abort(); /* changed */
    }
    return 0;
}

/* Goes round one loop or the other, once for each byte. */
HARNESS(rounds)
{
    for (size_t left = size && data[0] == 'c' ? size : 0; left; left--) {
        sink++; /* changed */
    }
    for (size_t left = size && data[0] == 'u' ? size : 0; left; left--)
        sink--;
    return 0;
}

CHOOSE_AMONG(CHOICE(guard), CHOICE(apart), CHOICE(two_parts), CHOICE(rounds))
