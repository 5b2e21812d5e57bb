/* An input whose items, brackets and records are looked for, in order to repeat one. */
#include "tests/fuzz/harness.h"

#include "fuzzer/compare/growth.h"

enum {
    CHOICES = 8,
    COPIES = 70,
    LIMIT = 1 << 16,
};

static void fuzz(struct bytes input, struct error *error)
{
    struct buffer grown = {0};
    struct rng rng = {input.size};

    (void)error;
    for (int i = 0; input.size && i < CHOICES; i++) {
        struct growth growth = growth_choose(&rng, input);

        if (growth_apply(&growth, input, COPIES, LIMIT, &grown))
            require(grown.size >= input.size && grown.size <= LIMIT, "it grows, within the limit");
    }
    buffer_free(&grown);
}
