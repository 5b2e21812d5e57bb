#include "runtime/sweep.h"

enum {
    CHUNK = 32
};

typedef uint64_t __attribute__((may_alias)) word;

static bool chunk_is_new(const uint8_t *slots, const uint8_t *seen)
{
    for (size_t i = 0; i < CHUNK; i++)
        if (slots[i] && !(seen[i] >> bucket_of(slots[i]) & 1))
            return true;
    return false;
}

bool sweep_portable(uint8_t *slots, const uint8_t *seen, size_t size)
{
    bool found = false;

    for (size_t at = 0; at < size; at += CHUNK) {
        word *words = (word *)(slots + at);

        if (!(words[0] | words[1] | words[2] | words[3]))
            continue;
        if (chunk_is_new(slots + at, seen + at))
            found = true;
        else
            words[0] = words[1] = words[2] = words[3] = 0;
    }
    return found;
}
