/* An array of strings as a small set. */
#ifndef GIMLET_COMMON_BASE_STRING_SET_H
#define GIMLET_COMMON_BASE_STRING_SET_H

#include <stdbool.h>

#include "common/base/memory.h"

bool strings_have(const string_array *strings, const char *text);
/* Appends a copy unless the text is there already. */
void strings_add(string_array *strings, const char *text);
void strings_sort(string_array *strings);

#endif
