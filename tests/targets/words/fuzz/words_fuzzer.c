#include "words.h"

int take_options(const char **data, size_t *size);

int LLVMFuzzerTestOneInput(const char *data, size_t size)
{
    if (take_options(&data, &size))
        words_parse(data, size);
    return 0;
}
