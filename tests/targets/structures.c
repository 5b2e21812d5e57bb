/* Puzzles whose input has a structure or an encoding. Each aborts when it is solved. */
#include <ctype.h>
#include <math.h>

#include "choose.h"

static volatile int sink;

static int solved_if(int condition)
{
    if (condition)
        abort();
    return 0;
}

static uint32_t word(const uint8_t *data)
{
    uint32_t value;

    memcpy(&value, data, sizeof value);
    return value;
}

static char *text_of(const uint8_t *data, size_t size)
{
    static char text[256];

    memset(text, 0, sizeof text);
    return memcpy(text, data, size < sizeof text ? size : sizeof text - 1);
}

/* Also hides a number from the comparisons that Gimlet watches. */
static uint32_t sum(const void *data, size_t size)
{
    uint32_t hash = 2166136261U;

    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 16777619U;
    return hash ^ hash >> 15;
}

HARNESS(reals)
{
    struct {
        double wide;
        float narrow;
    } in = {0, 0};

    memcpy(&in, data, size < 12 ? 0 : 12);
    return solved_if(in.wide == 3.141592653589793 && in.narrow > 1000000.0 &&
                     in.narrow < 1000000.2);
}

HARNESS(decimal_real)
{
    return solved_if(strtod(text_of(data, size), NULL) == 299792.458);
}

HARNESS(tolerance)
{
    struct {
        double first, second;
        float third;
    } in = {0, 0, 0};

    memcpy(&in, data, size < 20 ? 0 : 20);

    double gap = in.second + 273.15;

    return solved_if(fabs(in.first - 6.02214076) < 1e-9 && gap < 1e-9 && gap > -1e-9 &&
                     fabs(1234.5F - in.third) <= 0.001);
}

HARNESS(wide)
{
    unsigned __int128 value = 0;

    memcpy(&value, data, size < 16 ? 0 : 16);
    return solved_if(value == ((unsigned __int128)0x0123456789abcdef << 64 | 0x1badcafe8badf00d));
}

HARNESS(folded)
{
    char *text = text_of(data, size);

    for (char *at = text; *at; at++)
        *at = (char)toupper(*at);
    return solved_if(size == 9 && text[0] && !isupper(data[2]) &&
                     strcmp(text + 1, "CHARSETS") == 0);
}

static const uint8_t *decoded(const char *text, const char *alphabet, int bits)
{
    static uint8_t bytes[256];
    unsigned pending = 0, held = 0, size = 0;

    memset(bytes, 0, sizeof bytes);
    for (const char *found; *text && (found = strchr(alphabet, *text)); text++) {
        pending = pending << bits | (unsigned)(found - alphabet);
        if ((held += bits) >= 8)
            bytes[size++] = (uint8_t)(pending >> (held -= 8));
    }
    return bytes;
}

HARNESS(hexadecimal)
{
    return solved_if(word(decoded(text_of(data, size), "0123456789abcdef", 4) + 1) == 0x8badf00d);
}

HARNESS(base64)
{
    const char *alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    return solved_if(memcmp(decoded(text_of(data, size), alphabet, 6) + 1, "password", 8) == 0);
}

HARNESS(scaled)
{
    return solved_if(size >= 8 && word(data + 2) * UINT64_C(12) + 77777 ==
                                      12 * UINT64_C(0x5ca1ab1e) + 77777 + sink);
}

HARNESS(xored)
{
    static volatile uint32_t key = 0x5a3c96e1;

    return solved_if(size >= 8 && (word(data + 3) ^ key) == 0x1badcafe);
}

HARNESS(hexadecimal_number)
{
    return solved_if(strtoul(text_of(data, size), NULL, 16) == 0xc0ffee42);
}

HARNESS(masked)
{
    char *text = text_of(data, size);

    for (int i = 0; i < 8; i++) {
        text[i] ^= 0x5a;
        text[8 + i] += 13;
    }
    return solved_if(memcmp(text, "password", 8) == 0 && memcmp(text + 8, "mackerel", 8) == 0);
}

/* A record is a length of two bytes, that many bytes, and a full stop. It may hold another. */
static int read_record(const uint8_t *data, size_t size, int depth)
{
    size_t length = size >= 3 ? data[0] | (size_t)data[1] << 8 : 0;

    if (sum(&size, 2) != sum(&(size_t){length + 3}, 2) || data[size - 1] != '.')
        return 0;
    if (depth)
        return read_record(data + 2, length, depth - 1);
    if (length & 1)
        sink++;
    if (length > 2 && data[2])
        sink++;
    if (length > 3 && data[3])
        sink++;
    return solved_if(length == 300);
}

HARNESS(nested_lengths)
{
    return read_record(data, size, 3);
}

/* A box starts with its whole size, in four bytes with the highest first, and may hold another. */
static int read_box(const uint8_t *data, size_t size, int depth)
{
    uint32_t length = size >= 5 ? __builtin_bswap32(word(data)) : 0;

    if (sum(&size, 4) != sum(&length, 4) || !size)
        return 0;
    if (depth)
        return read_box(data + 4, size - 4, depth - 1);
    if (length & 1)
        sink++;
    if (data[4] != '.')
        sink++;
    return solved_if(length == 300);
}

HARNESS(boxes)
{
    return read_box(data, size, 3);
}

/* As in DER: a tag, a length of one byte, and a value. No byte of the seed is zero. */
static int read_value(const uint8_t *data, size_t size, int depth)
{
    if (size < 3 || data[0] != 0x30 || sum(&size, 4) != sum(&(size_t){data[1] + 2U}, 4))
        return 0;
    if (depth)
        return read_value(data + 2, size - 2, depth - 1);
    if (data[1] & 1)
        sink++;
    if (data[2] != '.')
        sink++;
    return solved_if(data[1] == 100);
}

HARNESS(short_lengths)
{
    return read_value(data, size, 4);
}

/* Twelve digits, then the sixteen bytes that they are the sum of. */
static int read_summed(const uint8_t *data, size_t size, int base)
{
    if (size != 28 || strtoul(text_of(data, 12), NULL, base) != sum(data + 12, 16))
        return 0;
    return solved_if(word(data + 16) == 0x1badcafe && data[24] == '!');
}

HARNESS(hexadecimal_sum)
{
    return read_summed(data, size, 16);
}

HARNESS(octal_sum)
{
    return read_summed(data, size, 8);
}

/* The outer sum covers the inner one. Nothing tells a mutant with just one wrong sum apart. */
HARNESS(nested_sums)
{
    if (size != 24)
        return 0;

    volatile int outer = word(data) == sum(data + 4, 20);
    volatile int inner = word(data + 4) == sum(data + 8, 16);

    if (!(outer & inner))
        return 0;
    return solved_if(word(data + 12) == 0x1badcafe && data[20] == '!');
}

/* One value of a byte makes the loop endless. */
HARNESS(hang_behind_sum)
{
    if (size != 8 || word(data) != sum(data + 4, 4))
        return 0;
    for (volatile uint8_t i = 0; i < data[5] + 1; i++)
        sink++;
    return 0;
}

/* Only the first long input of a campaign fails, so a second run would show nothing. */
HARNESS(long_once)
{
    sink = (int)sum(data, size);
    return solved_if(size >> 15 && remove("fuse") == 0);
}

/* A counter of 16 bits, which no input within the usual limit can wrap. */
HARNESS(deep)
{
    uint16_t depth = 0;

    for (size_t i = 0; i < size && data[i] == '['; i++)
        solved_if(++depth == 0);
    return 0;
}

/* A limit that is wrong by one. */
HARNESS(limited)
{
    size_t depth = 0;

    while (depth < size && data[depth] == '[')
        depth++;
    if (depth > 40000)
        return 0;
    return solved_if(depth / 40000);
}

/* Two seeds of which one must stand inside the other, whole. Only the last step shows. */
HARNESS(embedded)
{
    static const char inner[] = "<p q='1'><r/>text<s></s>and<t/>more<u/>of<v/>it<w/>here</p>";
    uint64_t sums[2] = {0};

    for (size_t i = 0; i < sizeof inner - 1 && size == sizeof inner + 6; i++) {
        sums[0] = sums[0] * 31 + data[3 + i];
        sums[1] = sums[1] * 31 + (uint8_t)inner[i];
    }
    if (size > sizeof inner - 2 && data[1] == 'p')
        return 0;
    return solved_if(sums[1] && !((sums[0] ^ sums[1]) >> 8) && data[size - 2] == 'a');
}

/* A table of names that fills up. Only the last step shows in the coverage. */
HARNESS(distinct)
{
    char *text = memcpy(calloc(size + 1, 1), data, size), *at = text;
    unsigned long expected = 1;

    for (unsigned right = 1; (at = strchr(at, 'k')); expected += right)
        right &= !(strtoul(at + 1, &at, 10) ^ expected);
    free(text);
    return solved_if(expected / 32);
}

CHOOSE_AMONG(CHOICE(reals), CHOICE(decimal_real), CHOICE(wide), CHOICE(folded), CHOICE(hexadecimal),
             CHOICE(base64), CHOICE(hexadecimal_number), CHOICE(masked), CHOICE(hang_behind_sum),
             CHOICE(long_once), CHOICE(scaled), CHOICE(xored), CHOICE(nested_lengths),
             CHOICE(boxes), CHOICE(nested_sums), CHOICE(deep), CHOICE(limited), CHOICE(embedded),
             CHOICE(distinct), CHOICE(tolerance), CHOICE(short_lengths), CHOICE(hexadecimal_sum),
             CHOICE(octal_sum))
