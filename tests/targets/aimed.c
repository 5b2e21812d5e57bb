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

CHOOSE_AMONG(CHOICE(guard), CHOICE(apart), CHOICE(rounds))
