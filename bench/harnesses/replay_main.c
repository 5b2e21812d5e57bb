/*
 * A plain main() for a harness: runs it on each file named on the command line, or with none on
 * standard input. With ROUNDS in the environment it does so that many times, for timing.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerInitialize(int *argc, char ***argv) __attribute__((weak));

enum {
    LARGEST = 1 << 20
};

struct input {
    uint8_t *data;
    size_t size;
};

static struct input load(FILE *file)
{
    static uint8_t buffer[LARGEST];
    struct input input = {NULL, file ? fread(buffer, 1, sizeof buffer, file) : 0};

    input.data = __builtin_memcpy(malloc(input.size + 1), buffer, input.size);
    if (file)
        fclose(file);
    return input;
}

int main(int argc, char **argv)
{
    int count = argc > 1 ? argc - 1 : 1;
    struct input *inputs = calloc((size_t)count, sizeof *inputs);

    if (LLVMFuzzerInitialize)
        LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 0; i < count; i++)
        inputs[i] = load(argc > 1 ? fopen(argv[i + 1], "rb") : stdin);
    for (int rounds = getenv("ROUNDS") ? atoi(getenv("ROUNDS")) : 1; rounds; rounds--)
        for (int i = 0; i < count; i++)
            LLVMFuzzerTestOneInput(inputs[i].data, inputs[i].size);
    return 0;
}
