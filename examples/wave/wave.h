/* A reader for the headers of WAVE sound files. */
#ifndef WAVE_H
#define WAVE_H

#include <stddef.h>
#include <stdint.h>

struct wave {
    uint16_t channels, bits;
    uint32_t rate, frames;
    char title[32];
};

/* Returns NULL, or what is wrong with the file. Call wave_free() either way. */
const char *wave_read(struct wave *wave, const uint8_t *data, size_t size);
void wave_free(struct wave *wave);

#endif
