#include "common/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void (*on_exhaustion)(void);

void memory_on_exhaustion(void (*handler)(void))
{
    on_exhaustion = handler;
}

static void *checked(void *memory)
{
    if (memory)
        return memory;
    if (on_exhaustion)
        on_exhaustion();
    abort();
}

void *memory_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *memory_resize(void *old, size_t count, size_t size)
{
    return checked(reallocarray(old, count ? count : 1, size));
}

void *memory_copy(const void *data, size_t size)
{
    char *copy = checked(malloc(size + 1));

    if (size)
        memcpy(copy, data, size);
    copy[size] = '\0';
    return copy;
}

char *string_copy(const char *text)
{
    return memory_copy(text, strlen(text));
}

char *string_format(const char *format, ...)
{
    char *text;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}

void *array_grow(void *items, uint32_t *capacity, size_t item_size)
{
    if (*capacity > UINT32_MAX / 2)
        return checked(NULL);
    *capacity = *capacity ? *capacity * 2 : 8;
    return memory_resize(items, *capacity, item_size);
}

void string_array_free(string_array *strings)
{
    array_each(text, strings)
        free(*text);
    array_free(strings);
}
