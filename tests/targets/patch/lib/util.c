#include <string.h>

#include "limits.h"

#define TRACE() (last_line = __LINE__)

int verbosity = 1;
int last_line;

static const int weights[4] = {
    1, 2,
    3, 4,
};

int weigh(int kind)
{
    return weights[kind & 3];
}

int copy_name(struct record *record, const char *name, int length)
{
    if (length < 0)
        return -1;
    if (length > NAME_LIMIT) {
        return -2;
    }
    memcpy(record->name, name, (size_t)length);
    if (verbosity)
        record->id++;
    return 0;
}

int descend(int depth)
{
    TRACE();
    if (depth >= DEPTH_LIMIT)
        return 0;
#ifdef NEVER_DEFINED
    depth += 7;
#endif
    return depth + 1;
}

int scale(int value)
{
    char digits[8];

    memset(digits,
           '0',
           4);
    return clamp(TWICE(value)) + digits[value & 3];
}

int classify(int byte)
{
    int class = (unsigned char)byte;

    switch (class) {
    case 'a':
        return 1;
    case 'b':
        return 2;
    }
    return 0;
}
