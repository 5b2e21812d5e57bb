/* Runs a harness on each file, in a block of exactly the file's size, with no part of Gimlet. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);

int main(int argc, char **argv)
{
    static unsigned char content[1 << 20];

    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");

        if (!file)
            return 2;

        size_t size = fread(content, 1, sizeof content, file);
        unsigned char *data = size ? memcpy(malloc(size), content, size) : NULL;

        fclose(file);
        LLVMFuzzerTestOneInput(data ? data : content, size);
        free(data);
    }
    return 0;
}
