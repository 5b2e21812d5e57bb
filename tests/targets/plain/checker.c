/* All of its logic is in libcheck.so. */
#include "input.h"

void check(const char *text);

int main(int argc, char **argv)
{
    if (read_input(argc, argv) >= 12)
        check(input);
    return 0;
}
