/* Crashes for "0 ab crash". Each word is compared only once the one before is right. */
#include <stdlib.h>
#include <string.h>

#include "input.h"

__attribute__((noinline)) static void explode(void)
{
    *(volatile int *)8 = 0;
}

int main(int argc, char **argv)
{
    read_input(argc, argv);
    if (input[0] == '0') {
        puts("first");
        if (strncmp(input + 2, "ab", 2) == 0) {
            puts("second");
            if (strcmp(input + 5, "crash") == 0)
                explode();
        }
    }
    return 0;
}
