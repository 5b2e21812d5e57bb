/* __AFL_LOOP(): many inputs in one process. Outside a fuzzer the loop runs once. */
#include "runtime/entry.h"

#pragma weak __gimlet_afl_fill

const bool __gimlet_has_loop = true;

int __gimlet_afl_loop(unsigned limit)
{
    static unsigned rounds;
    size_t size;

    if (!__gimlet_start())
        return rounds++ == 0;
    if (limit && rounds++ == limit)
        __gimlet_retire();

    const uint8_t *data = __gimlet_next(&size, false);

    if (__gimlet_afl_fill)
        __gimlet_afl_fill(data, size);
    else
        __gimlet_write_input();
    return 1;
}
