/* Reads numbers in text. The tests' corpus keeps one relation of each kind among them. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile long sink;
static volatile double real_sink;

static void copy(long len, long cap)
{
    sink = cap - len;
}

static void layout(long count, long size)
{
    sink = count ^ size;
}

static void frame(long head, long body, long total)
{
    sink = head ^ body ^ total;
}

static void tile(long side, long area)
{
    sink = side ^ area;
}

static void options(int mode, signed char delta, unsigned long mask, double ratio, const char *name)
{
    sink = mode;
    sink = delta;
    sink = (long)mask;
    real_sink = ratio;
    sink = (long)name;
}

static int lookup(long slot)
{
    static int cell;
    static int *volatile table[16] = {[0 ... 14] = &cell};

    return *table[slot & 15];
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char text[256] = "", *at = text;
    long field[13];

    memcpy(text, data, size < sizeof text ? size : sizeof text - 1);
    while (text[0] == 'h')
        sink = 0;
    for (int i = 0; i < 13; i++)
        field[i] = strtol(at, &at, 10);
    copy(field[0], field[1]);
    layout(field[2], field[3]);
    frame(field[4], field[5], field[6]);
    tile(field[7], field[8]);
    options((int)field[9], (signed char)field[10], (unsigned long)field[10], field[11] / 8.0, text);
    sink = lookup(field[12]);
    return 0;
}
