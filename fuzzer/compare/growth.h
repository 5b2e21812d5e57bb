/* Ways of making an input as large as one likes, by repeating a part of it. */
#ifndef GIMLET_FUZZER_COMPARE_GROWTH_H
#define GIMLET_FUZZER_COMPARE_GROWTH_H

#include "common/base/rng.h"
#include "fuzzer/compare/records.h"

struct growth {
    /* Both are repeated in place. With a `closer`, which comes later, the copies nest. */
    struct range opener, closer;
    /* If not 0, each copy of the opener gets a name of its own after this many bytes. */
    uint32_t named_at;
    struct enclosure enclosure; /* the lengths that grow with it */
};

/* The input must not be empty. */
struct growth growth_choose(struct rng *rng, struct bytes input);
/* Replaces `grown`. Returns false if that would pass `limit` bytes, or outgrow a length field. */
bool growth_apply(const struct growth *growth, struct bytes input, uint32_t copies, size_t limit,
                  struct buffer *grown);

#endif
