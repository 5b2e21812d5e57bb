#include "wave.h"

#include <stdlib.h>
#include <string.h>

struct chunk {
    const uint8_t *name, *body;
    uint32_t size;
};

static uint32_t little(const uint8_t *bytes, int count)
{
    uint32_t value = 0;

    while (count--)
        value = value << 8 | bytes[count];
    return value;
}

/* Takes the first chunk off `rest`. Chunks are padded to an even size. */
static int next_chunk(struct chunk *rest, struct chunk *chunk)
{
    if (rest->size < 8 || little(rest->body + 4, 4) > rest->size - 8)
        return 0;
    *chunk = (struct chunk){rest->body, rest->body + 8, little(rest->body + 4, 4)};

    uint32_t taken = 8 + chunk->size + (chunk->size % 2 && chunk->size < rest->size - 8);

    rest->body += taken;
    rest->size -= taken;
    return 1;
}

static const char *read_format(struct wave *wave, struct chunk chunk)
{
    if (chunk.size < 16 || little(chunk.body, 2) != 1)
        return "the sound is not PCM";
    wave->channels = (uint16_t)little(chunk.body + 2, 2);
    wave->rate = little(chunk.body + 4, 4);
    wave->bits = (uint16_t)little(chunk.body + 14, 2);
    if (!wave->channels || !wave->bits || wave->bits % 8)
        return "a frame has an impossible size";
    return NULL;
}

static const char *read_samples(struct wave *wave, struct chunk chunk)
{
    if (!wave->channels)
        return "the samples come before their format";
    wave->frames = chunk.size / wave->channels / (wave->bits / 8U);
    return NULL;
}

static const char *read_list(struct wave *wave, struct chunk list)
{
    struct chunk item;

    if (list.size < 4)
        return "a list has no type";
    list = (struct chunk){list.body, list.body + 4, list.size - 4};
    while (next_chunk(&list, &item)) {
        if (memcmp(list.name, "INFO", 4) == 0 && memcmp(item.name, "INAM", 4) == 0)
            memcpy(wave->title, item.body,
                   item.size < sizeof wave->title ? item.size : sizeof wave->title - 1);
    }
    return NULL;
}

const char *wave_read(struct wave *wave, const uint8_t *data, size_t size)
{
    const char *problem = NULL;
    struct chunk chunk;

    *wave = (struct wave){0};
    if (size < 12 || size > UINT32_MAX || memcmp(data, "RIFF", 4) || memcmp(data + 8, "WAVE", 4))
        return "not a WAVE file";

    struct chunk rest = {data, data + 12, (uint32_t)size - 12};

    while (!problem && next_chunk(&rest, &chunk)) {
        if (memcmp(chunk.name, "fmt ", 4) == 0)
            problem = read_format(wave, chunk);
        else if (memcmp(chunk.name, "data", 4) == 0)
            problem = read_samples(wave, chunk);
        else if (memcmp(chunk.name, "LIST", 4) == 0)
            problem = read_list(wave, chunk);
    }
    return problem;
}

void wave_free(struct wave *wave)
{
    *wave = (struct wave){0};
}
