#include "wave.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct wave wave;

    wave_read(&wave, data, size);
    wave_free(&wave);
    return 0;
}
