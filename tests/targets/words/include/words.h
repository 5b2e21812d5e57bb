#include <stddef.h>

int words_parse(const char *text, size_t size);
