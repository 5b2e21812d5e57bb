/* What the harnesses for Gimlet's own parsers share. Each defines fuzz(), and runs in a folder that
 * it may write to. */
#ifndef GIMLET_TESTS_FUZZ_HARNESS_H
#define GIMLET_TESTS_FUZZ_HARNESS_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

static void fuzz(struct bytes input, struct error *error);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;

    fuzz((struct bytes){data, size}, &error);
    return 0;
}

static inline void require(bool holds, const char *claim)
{
    if (holds)
        return;
    fprintf(stderr, "not true: %s\n", claim);
    abort();
}

/* `rewrite` parses a text and writes it out again, or returns false if it is not valid. */
static inline void require_round_trip(bool (*rewrite)(struct bytes, struct buffer *,
                                                      struct error *),
                                      struct bytes input, struct error *error)
{
    struct buffer first = {0}, second = {0};

    if (rewrite(input, &first, error)) {
        require(rewrite(buffer_bytes(&first), &second, error), "what was written is valid");
        require(first.size == second.size &&
                    memcmp(buffer_text(&first), buffer_text(&second), first.size) == 0,
                "what was written reads back the same");
    }
    buffer_free(&first);
    buffer_free(&second);
}

/* For a parser that takes a path. */
static inline void put_file(const char *path, struct bytes content)
{
    FILE *file = fopen(path, "wb");

    require(file && fwrite(content.data, 1, content.size, file) == content.size && !fclose(file),
            "the harness can write to its folder");
}

#endif
