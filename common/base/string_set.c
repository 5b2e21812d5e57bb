#include "common/base/string_set.h"

#include <stdlib.h>
#include <string.h>

bool strings_have(const string_array *strings, const char *text)
{
    array_each(known, strings)
        if (strcmp(*known, text) == 0)
            return true;
    return false;
}

void strings_add(string_array *strings, const char *text)
{
    if (!strings_have(strings, text))
        array_push(strings, string_copy(text));
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

void strings_sort(string_array *strings)
{
    array_sort(strings, by_text);
}
