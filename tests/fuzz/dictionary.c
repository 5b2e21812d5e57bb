/* A dictionary of libFuzzer or AFL. */
#include "tests/fuzz/harness.h"

#include "fuzzer/store/dictionary_file.h"

static void fuzz(struct bytes input, struct error *error)
{
    struct interned tokens = {0};

    dictionary_parse(input, "input", &tokens, NULL, error);
    intern_free(&tokens);
}
