/* A patch map, which must survive being written and read again. */
#include "tests/fuzz/harness.h"

#include "common/formats/saved_patch.h"

static bool rewrite(struct bytes text, struct buffer *out, struct error *error)
{
    struct saved_patch patch = {0};
    bool is_valid = saved_patch_parse(&patch, text, error) == 0;

    if (is_valid)
        saved_patch_write(&patch, out);
    saved_patch_free(&patch);
    return is_valid;
}

static void fuzz(struct bytes input, struct error *error)
{
    if (saved_patch_is_one(input))
        require_round_trip(rewrite, input, error);
}
