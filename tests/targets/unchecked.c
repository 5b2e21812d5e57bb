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
    volatile char *cells = malloc(33);
    size_t index = score(data, size);

    index %= 33; /* check */
    cells[index] = 1;
    free((char *)cells);
    return 0;
}

HARNESS(array)
{
    static volatile int cells[33];
    size_t index = score(data, size);

    index %= 33; /* check */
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

/* No loop of the program's own runs over the input. */
HARNESS(whole)
{
    static char target[1 << 18];

    size %= sizeof target; /* check */
    memcpy(target, data, size);
    return sink = target[0] & 1;
}

/* Only a size of one byte overflows, and no comparison names it. */
HARNESS(allocation)
{
    uint32_t wanted = 0;

    memcpy(&wanted, data + size / 2, size < 8 ? 0 : 4);
    wanted *= (uint32_t)(((uint64_t)wanted - (1 << 20)) >> 63);
    wanted += !wanted * 2;
    wanted += 1; /* check */

    volatile char *block = malloc(wanted);

    block[1] = 1;
    free((char *)block);
    return 0;
}

/* Lines such as "name=other", in which a name stands for one that is first defined later. */
static int resolve(const char *text, const char *from, const char *name, size_t length, int depth)
{
    volatile char frame[1 << 14];
    char key[16] = "\n";

    frame[length % sizeof frame] = 1;
    length *= (size_t)(depth - 50) >> 63; /* check */
    if (length - 1 > 8)
        return 0;
    memcpy(key + 1, name, length);
    key[length + 1] = '=';

    const char *line = strstr(text, key);

    return line && line >= from &&
           resolve(text, line + 1, line + length + 2, strcspn(line + length + 2, "\n"), depth + 1) +
               frame[0];
}

HARNESS(aliases)
{
    char *text = memcpy(calloc(size + 1, 1), data, size);

    sink = resolve(text, text, "start", 5, 0);
    free(text);
    return 0;
}

static __attribute__((noinline)) void visit(volatile char *frame)
{
    frame[0] = 1;
    sink = sink > 7 ? frame[0] : sink; /* check */
    if (sink == 9)
        abort();
}

/* The stack gets deeper with the score, and no count changes. */
HARNESS(frame)
{
    size_t steps = score(data, size);

    visit(__builtin_alloca((64 + 32 * (steps & 1)) << steps / 2));
    return 0;
}

/* One seed reaches the last cell. Only one value of one of its bytes goes further. */
HARNESS(brink)
{
    static volatile char cells[9];
    uint32_t index = 0;

    for (size_t i = 0; i < size; i++)
        index += (uint32_t)(data[i] == 'x') * (i < 8) + (uint32_t)(data[i] == 'z') * (i == 40);
    index %= 9; /* check */
    cells[index] = 1;
    return 0;
}

/* The one index that is too large stands in the input under a mask. */
HARNESS(masked_index)
{
    static volatile char cells[40000];
    static volatile uint32_t key = 0x5a3c96e1;
    uint32_t index = 0;

    memcpy(&index, data, size < 4 ? 0 : 4);
    if ((index ^= key) > sizeof cells)
        return 0;
    index %= sizeof cells; /* check */
    cells[index] = 1;
    return 0;
}

CHOOSE_AMONG(CHOICE(masked_index), CHOICE(brink), CHOICE(heap), CHOICE(array), CHOICE(copy),
             CHOICE(whole), CHOICE(allocation), CHOICE(aliases), CHOICE(frame))
