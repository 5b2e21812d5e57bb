/*
 * Inputs made of tags, lengths and contents, such as DER, RIFF and MP4. A part of one can be
 * repeated only if the length of each record around it grows too.
 */
#ifndef GIMLET_FUZZER_COMPARE_RECORDS_H
#define GIMLET_FUZZER_COMPARE_RECORDS_H

#include "common/base/buffer.h"
#include "common/base/memory.h"
#include "common/base/rng.h"

enum {
    ENCLOSURE_LIMIT = 8
};

/* The lengths of the records around something, outermost first. A zeroed one has none. */
struct enclosure {
    const struct layout *layout;
    uint32_t count;
    struct record_length {
        struct range place;
        uint64_t value;
    } fields[ENCLOSURE_LIMIT];
};

/* Picks a record, or the bytes of one. Returns false if no layout that it tries fits the input. */
bool records_choose(struct rng *rng, struct bytes input, struct range *part,
                    struct enclosure *enclosure);
/* Appends `start`, which holds the fields, as it must be with `added` more bytes inside them all.
   Returns false if a field is too narrow for that. */
bool records_lengthen(const struct enclosure *enclosure, struct bytes start, uint64_t added,
                      struct buffer *out);

#endif
