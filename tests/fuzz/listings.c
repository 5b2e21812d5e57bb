/* What GCC prints about a library's headers. */
#include "tests/fuzz/harness.h"

#include "harness/listings.h"

static void fuzz(struct bytes input, struct error *error)
{
    static const struct type type = {.spelling = "size_t"};
    char *functions = memory_copy(input.data, input.size);
    char *preprocessed = memory_copy(input.data, input.size);
    struct workshop workshop = {0};
    struct interned names = {0};
    struct api api = {0};

    (void)error;
    intern_text(&workshop.defined, "parse");
    listing_read_functions(&api, &workshop, functions, &names);
    array_each(name, &names.strings)
        array_push(&api.functions, {.name = name->data,
                                    .parameters = {{.type = &type}, {.type = &type}},
                                    .parameter_count = 2});
    listing_read_preprocessed(&api, &workshop, preprocessed);
    api_free(&api);
    intern_free(&names);
    intern_free(&workshop.defined);
    free(functions);
    free(preprocessed);
}
