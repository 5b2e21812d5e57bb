/* __AFL_FUZZ_TESTCASE_BUF and _LEN: the loop's input, or else standard input. */
#include <string.h>

#include "common/formats/protocol.h"
#include "runtime/entry.h"

static unsigned char buffer[INPUT_LIMIT];
static size_t length;
static bool filled;

void __gimlet_afl_fill(const uint8_t *data, size_t size)
{
    memcpy(buffer, data, size);
    length = size;
    filled = true;
}

unsigned char *__gimlet_afl_buffer(void)
{
    return buffer;
}

size_t __gimlet_afl_length(void)
{
    for (ssize_t got; !filled; length += (size_t)MAX(got, 0))
        filled = (got = read(STDIN_FILENO, buffer + length, sizeof buffer - length)) <= 0;
    return length;
}
