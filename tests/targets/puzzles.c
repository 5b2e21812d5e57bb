/* Each puzzle aborts when it is solved, and one feature of the search should be what solves it. */
#define _GNU_SOURCE
#include <strings.h>

#include "choose.h"

static volatile int sink;

static int solved_if(int condition)
{
    if (condition)
        abort();
    return 0;
}

static uint64_t number(const uint8_t *data, int width, int big_endian)
{
    uint64_t value = 0;

    for (int i = 0; i < width; i++)
        value |= (uint64_t)data[big_endian ? width - 1 - i : i] << 8 * i;
    return value;
}

static const char *text_of(const uint8_t *data, size_t size)
{
    static char text[256];

    size = size < sizeof text ? size : sizeof text - 1;
    memcpy(text, data, size);
    text[size] = '\0';
    return text;
}

/* Hides a string from the comparisons that Gimlet watches. */
static uint64_t digest(const void *data, size_t size)
{
    uint64_t hash = 5381;

    while (size--)
        hash = hash * 1099511628211U ^ ((const uint8_t *)data)[size];
    return hash;
}

HARNESS(edges)
{
    return solved_if(size >= 4 && (data[0] ^ 1) == 'e' && (data[1] ^ 2) == 'd' &&
                     (data[2] ^ 3) == 'g' && (data[3] ^ 4) == 'e');
}

HARNESS(counts)
{
    size_t run = 0;

    /* No repeated byte or piece gives a rising run. */
    while (run < size && data[run] == (uint8_t)(run * run * 7 + 3))
        run++;
    return solved_if(digest(&run, 1) == digest("\5", 1));
}

HARNESS(little_endian)
{
    return solved_if(size >= 16 && (uint16_t)number(data, 2, 0) == 0xbeef &&
                     (uint32_t)number(data + 2, 4, 0) == 0x1badcafe &&
                     number(data + 6, 8, 0) == 0x0123456789abcdef);
}

HARNESS(big_endian)
{
    return solved_if(size >= 20 && (uint16_t)number(data, 2, 1) == 0xbeef &&
                     (uint32_t)number(data + 2, 3, 1) == 0xc0ffee &&
                     (uint32_t)number(data + 5, 4, 1) == 0x1badcafe &&
                     number(data + 9, 8, 1) == 0x0123456789abcdef);
}

HARNESS(narrow_range)
{
    int32_t value = size >= 4 ? (int32_t)number(data, 4, 0) : 0;

    return solved_if(value < -123456780 && value > -123456789);
}

HARNESS(checksum)
{
    return solved_if(size >= 12 && data[0] == 'C' && number(data + 4, 8, 0) == digest(data, 4));
}

HARNESS(decimal)
{
    return solved_if(atol(text_of(data, size)) == 8675309123);
}

HARNESS(switches)
{
    switch (size >= 4 ? (uint32_t)number(data, 4, 1) : 0) {
    case 0x49484452:
        return sink = 1;
    case 0x504c5445:
        return sink = 2;
    case 0x74524e53:
        abort();
    }
    return 0;
}

HARNESS(long_input)
{
    return solved_if(size == 9001);
}

HARNESS(with_memcmp)
{
    return solved_if(size >= 14 && memcmp(data + 2, "\x89magic\0\1\2\3\4\5", 12) == 0);
}

HARNESS(with_strcmp)
{
    return solved_if(strcmp(text_of(data, size), "open sesame") == 0);
}

HARNESS(with_strncmp)
{
    return solved_if(strncmp(text_of(data, size), "Content-Length", 14) == 0);
}

HARNESS(with_strcasecmp)
{
    return solved_if(strcasecmp(text_of(data, size), "keep-alive") == 0);
}

HARNESS(with_strncasecmp)
{
    return solved_if(strncasecmp(text_of(data, size), "multipart/", 10) == 0);
}

HARNESS(with_strstr)
{
    return solved_if(strstr(text_of(data, size), "boundary=") != NULL);
}

HARNESS(with_memmem)
{
    return solved_if(memmem(data, size, "\xff\xd8needle", 8) != NULL);
}

HARNESS(constant)
{
    return solved_if(size >= 10 && digest(data, 10) == digest("xylophones", 10));
}

HARNESS(dictionary)
{
    static const uint8_t reversed[] = {'\n', 0xff, '\\', '"', 'n', 'e', 'k', 'o', 't'};
    uint8_t token[sizeof reversed];

    for (size_t i = 0; i < sizeof token; i++)
        token[i] = reversed[sizeof token - 1 - i];
    return solved_if(size >= sizeof token &&
                     digest(data, sizeof token) == digest(token, sizeof token));
}

/* One seed has the first half and another the second. */
HARNESS(splice)
{
    if (size < 16)
        return 0;

    int first = digest(data, 8) == digest("z9x8c7v6", 8);
    int second = digest(data + 8, 8) == digest("q1w2e3r4", 8);

    if (first)
        sink = 1;
    if (second)
        sink = 2;
    return solved_if(first & second);
}

HARNESS(unstable)
{
    static unsigned runs;

    for (unsigned i = ++runs * 2654435761U >> 24; i; i--)
        sink++;
    return edges(data, size);
}

CHOOSE_AMONG(CHOICE(edges), CHOICE(counts), CHOICE(little_endian), CHOICE(big_endian),
             CHOICE(narrow_range), CHOICE(checksum), CHOICE(decimal), CHOICE(switches),
             CHOICE(long_input), CHOICE(with_memcmp), CHOICE(with_strcmp), CHOICE(with_strncmp),
             CHOICE(with_strcasecmp), CHOICE(with_strncasecmp), CHOICE(with_strstr),
             CHOICE(with_memmem), CHOICE(constant), CHOICE(dictionary), CHOICE(splice),
             CHOICE(unstable))
