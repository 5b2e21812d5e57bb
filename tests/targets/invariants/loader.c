/* Hands a file to the harness in ./record.so, which it opens only then. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    unsigned char data[256];
    FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
    void *library = dlopen("./record.so", RTLD_NOW);

    if (!file || !library)
        return 2;

    int (*harness)(const unsigned char *, size_t) = dlsym(library, "LLVMFuzzerTestOneInput");

    return harness(data, fread(data, 1, sizeof data, file));
}
