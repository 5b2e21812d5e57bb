/* An invariant file, which must survive being written and read again. */
#include "tests/fuzz/harness.h"

#include "common/formats/invariants.h"

static bool rewrite(struct bytes text, struct buffer *out, struct error *error)
{
    struct invariants set = {0};
    bool is_valid = invariants_parse(&set, text, "input", error) == 0;

    if (is_valid) {
        array_each(invariant, &set.all)
            invariant_describe(&set, invariant, out);
        buffer_clear(out);
        invariants_write(&set, out);
    }
    invariants_free(&set);
    return is_valid;
}

static void fuzz(struct bytes input, struct error *error)
{
    require_round_trip(rewrite, input, error);
}
