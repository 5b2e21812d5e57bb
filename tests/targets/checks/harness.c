/* Drives either library of this folder, as a harness or with -DWITH_MAIN as an ordinary program. */
#include <stdio.h>

int parse(const unsigned char *data, size_t size);

#ifdef WITH_MAIN
int main(void)
{
    unsigned char data[64];

    return parse(data, fread(data, 1, sizeof data, stdin)) < 0;
}
#else
int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size)
{
    parse(data, size);
    return 0;
}
#endif
