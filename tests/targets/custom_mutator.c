/* Inputs are sealed with a checksum that only the custom mutator and crossover keep right. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static uint8_t sum(const uint8_t *data, size_t size)
{
    uint8_t total = 0x5a;

    while (size--)
        total = (uint8_t)(total * 31 + *data++);
    return total;
}

static size_t seal(uint8_t *data, size_t body)
{
    data[0] = sum(data + 1, body);
    return body + 1;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    (void)seed;
    return seal(data, LLVMFuzzerMutate(data + 1, size ? size - 1 : 0, max_size - 1));
}

#ifdef CROSSOVER
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed)
{
    (void)first, (void)first_size, (void)second, (void)second_size, (void)max_size, (void)seed;
    memcpy(out + 1, "OK!", 3);
    return seal(out, 3);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The fuzzer starts from an empty input and from 32 bytes of text. */
    if (size && size != 32 && data[0] != sum(data + 1, size - 1))
        __builtin_trap();
    if (size >= 4 && data[1] == 'O' && data[2] == 'K' && data[3] == '!')
        abort();
    return 0;
}
