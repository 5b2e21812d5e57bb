/*
 * A parser whose first byte chooses what to show about error paths. Inputs that start with any
 * other byte are valid.
 */
#include <fcntl.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int sink;

#ifdef COUNT_RUNS
static int rejected;

/* The size of this file is the number of runs that ended in an error. */
__attribute__((constructor)) static void open_count(void)
{
    rejected = open("rejected", O_WRONLY | O_CREAT | O_APPEND, 0666);
}
#endif

__attribute__((noipa)) static int report_error(const char *message)
{
    sink = *message;
#ifdef COUNT_RUNS
    write(rejected, "x", 1);
#endif
    return -1;
}

/* Many edges, which any random byte finds. */
__attribute__((noipa)) static void tally(uint8_t byte)
{
    switch (byte % 8) {
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        sink += (n) * (n);                                                                         \
        break;
        CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7)
    }
}

static int check_header(const uint8_t *data)
{
    for (int i = 0; i < 3; i++)
        sink += data[i] & 1;
    if (data[0] == 'E')
        return report_error("invalid header");
    if (data[0] == 'C') {
        report_error("corrupt header");
        if (data[1] > 0xf0)
            abort(); /* in a handler */
        return -1;
    }
    return 0;
}

static void clean_up(const uint8_t *data)
{
    if (data[0] != 'E')
        return;
    tally(data[1]);
    if (data[2] > 0xf8)
        sink = 1; /* the change */
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size >= 3 && check_header(data) != 0)
        clean_up(data);
    return 0;
}
