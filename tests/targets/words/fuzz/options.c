#include <stddef.h>

int take_options(const char **data, size_t *size)
{
    if (*size < 2)
        return 0;
    *data += 2;
    *size -= 2;
    return 1;
}
