/* Compiles the first line as a pattern, and matches it against the rest. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <stdint.h>
#include <string.h>

#include "pcre2.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *end = memchr(data, '\n', size);
    size_t length = end ? (size_t)(end - data) : size;
    PCRE2_SIZE offset;
    int code;
    pcre2_code *pattern =
        pcre2_compile(data, length, PCRE2_NEVER_BACKSLASH_C, &code, &offset, NULL);

    if (!pattern)
        return 0;

    pcre2_match_data *match = pcre2_match_data_create(16, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);

    pcre2_set_match_limit(limits, 200);
    pcre2_set_heap_limit(limits, 1024);
    pcre2_match(pattern, data + length, size - length, 0, 0, match, limits);
    pcre2_match_context_free(limits);
    pcre2_match_data_free(match);
    pcre2_code_free(pattern);
    return 0;
}
