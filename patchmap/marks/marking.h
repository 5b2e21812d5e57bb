/* The marks as they are being made, for the files that make them. */
#ifndef GIMLET_PATCHMAP_MARKS_MARKING_H
#define GIMLET_PATCHMAP_MARKS_MARKING_H

#include "graph/program.h"
#include "patchmap/marks/sources.h"

/* Why a block is marked. A later reason takes the place of an earlier one. */
enum reason {
    REASON_NONE,
    REASON_NEIGHBOUR,
    REASON_CODE,
    REASON_DATA, /* what it uses has changed, which its fingerprint need not show */
};

struct block_mark {
    enum reason reason;
    const struct source *source;
    uint32_t line;
};

struct marking {
    const struct program *program;
    struct sources *sources;
    struct block_mark *blocks; /* one for each of the program's */
};

static inline void marking_add(struct marking *marking, uint32_t block, struct block_mark mark)
{
    if (mark.reason > marking->blocks[block].reason)
        marking->blocks[block] = mark;
}

/* `code` is a range of `source->blocks`. */
static inline void marking_add_code(struct marking *marking, const struct source *source,
                                    struct range code, enum reason reason)
{
    range_each(i, code)
        marking_add(marking, source->blocks.items[i].block,
                    (struct block_mark){reason, source, source->blocks.items[i].line});
}

/* Marks a block by the first line that it has in its own function's file. */
void marking_add_block(struct marking *marking, uint32_t block, enum reason reason);
/* Marks the code on either side of the place before a token. */
void marking_add_gap(struct marking *marking, struct source *source, uint32_t token,
                     enum reason reason);
/* Marks the code that a token's label leads to. */
void marking_add_label(struct marking *marking, struct source *source, uint32_t token,
                       enum reason reason);

#endif
