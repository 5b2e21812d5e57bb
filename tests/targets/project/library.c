#include <stdlib.h>
#include <string.h>

int library_unused(int value)
{
    return value > 3 ? value * 2 : value < -3 ? rand() : 0;
}

int library_parse(const unsigned char *data, size_t size)
{
    if (size >= 8 && memcmp(data, "library", 7) == 0 && data[7] == '!')
        abort();
    return 0;
}
