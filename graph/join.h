/*
 * Joins programs that share code, such as two harnesses of one library. A function that is the same
 * in several of them, or that the linker kept several copies of, appears once.
 */
#ifndef GIMLET_GRAPH_JOIN_H
#define GIMLET_GRAPH_JOIN_H

#include "graph/program.h"

/* A zeroed one is empty. */
struct join {
    struct program program; /* for analysis only: its counters are those of no process */
    uint32_t variants;      /* functions that a later program has in another form */
    struct table by_shape, by_name;
    uint32_t parts;
};

/* Returns the joined program's block for each of the part's. The caller frees that. */
uint32_t *join_add(struct join *join, const struct program *part);
/* Call after the last join_add(), before using the program. */
void join_finish(struct join *join);
void join_free(struct join *join);

/* The hook of `whole` for one of `part`, given what join_add() returned. */
static inline uint32_t join_hook(const struct map *whole, const struct map *part,
                                 const uint32_t *blocks, uint32_t hook)
{
    uint32_t block = part->hooks.items[hook].block;

    return whole->blocks.items[blocks[block]].hooks.first + hook -
           part->blocks.items[block].hooks.first;
}

#endif
