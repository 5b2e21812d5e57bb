/*
 * Input-to-state replacement: where one operand of a comparison stands in the input, in any common
 * encoding, proposes writing the other operand there.
 */
#ifndef GIMLET_FUZZER_STAGES_EDITS_H
#define GIMLET_FUZZER_STAGES_EDITS_H

#include "common/base/buffer.h"
#include "common/base/rng.h"
#include "common/base/table.h"
#include "common/formats/protocol.h"

struct editor {
    struct bytes input;
    uint32_t max_size;
    struct rng *rng;
    uint32_t places; /* at most this many for each operand and encoding */
    struct edit *edits;
    uint32_t count, limit;
    /* The offsets of each byte value, so that a search looks only at its rarest byte. */
    uint32_t starts[257];
    index_array offsets;
    struct table proposed;
};

/* Starts on an input. The editor must be zeroed before its first use, and `rng` set. */
void editor_begin(struct editor *editor, struct bytes input, uint32_t max_size, struct edit *edits);
void editor_free(struct editor *editor);

/* Adds an edit, unless it has been proposed before or there is no room. */
void editor_propose(struct editor *editor, struct range replaced, struct bytes bytes,
                    uint32_t padding);
/* Adds to and xors each number whose lowest byte may be the one at `at`. */
void editor_adjust(struct editor *editor, uint32_t at, uint64_t added, uint64_t flipped);

/* These return whether `seen` stands in the input. A field has just that size, in either order. */
bool editor_replace_field(struct editor *editor, uint64_t seen, uint64_t wanted, uint8_t size);
bool editor_replace_number(struct editor *editor, uint64_t seen, uint64_t wanted, uint8_t width);
/* With `is_text`, the lengths may differ, and `seen` may run on past the input's part in it. */
bool editor_replace_bytes(struct editor *editor, struct bytes seen, struct bytes wanted,
                          bool is_text);

/* For a value that is compared with something that cannot be traced to the input. */
void editor_insert(struct editor *editor, struct bytes wanted);
/* For a value that is compared with nothing, as it is if the program reads past the input's end. */
void editor_append(struct editor *editor, struct bytes wanted);
/* For a comparison of the input's length, or of what is left of it. */
void editor_resize(struct editor *editor, uint64_t seen, uint64_t wanted);
/* For a comparison of a length field, whose span must change with it. */
void editor_resize_spans(struct editor *editor, const struct length_fields *layout, uint64_t seen,
                         uint64_t wanted);

#endif
