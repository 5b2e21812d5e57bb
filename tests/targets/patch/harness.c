#include <stddef.h>
#include <stdint.h>

#include "lib/limits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct record record = {0};

    if (size < 2 || size > 99)
        return 0;
    copy_name(&record, (const char *)data, (int)size);
    verbosity += weigh(data[0]) + descend(data[1]) + scale(data[0]) + classify(data[1]) > 999;
    return 0;
}
