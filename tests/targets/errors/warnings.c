/* The bug lies behind a complaint from which the parser recovers. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

static volatile int sink;

__attribute__((noipa)) static void report_error(const char *message)
{
    sink = *message;
}

/* Each byte is a step of its own only for a fuzzer that sees these edges. */
__attribute__((noipa)) static void read_body(const uint8_t *data)
{
    for (int i = 0; i < 4; i++)
        sink += data[i] & 1 ? sink : i;
    if (data[0] == 'b')
        if (data[1] == 'u')
            if (data[2] == 'g')
                if (data[3] == '!')
#pragma gimlet normal
                    __builtin_trap();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size != 8) {
#pragma gimlet normal
        return 0;
    }
    if (data[7] + data[6] * 256 + data[5] * 65536 != 0x5ca7e1)
        report_error("invalid checksum");
    read_body(data);
    return 0;
}
