/* Where the code that has run ends, and how much lies behind each of those places. */
#ifndef GIMLET_GRAPH_BLOCKERS_H
#define GIMLET_GRAPH_BLOCKERS_H

#include "graph/pointers.h"

enum blocker_kind {
    BLOCKER_BRANCH,    /* it never went one of its ways */
    BLOCKER_POINTER,   /* a call through a pointer never chose some function */
    BLOCKER_CALLBACK,  /* it took a function's address, and nothing made the call */
    BLOCKER_DEAD_END,  /* every run crashed, exited or jumped out in it */
    BLOCKER_EXCEPTION, /* nothing in it ever threw */
    BLOCKER_KINDS,
};

struct blocker {
    enum blocker_kind kind;
    uint32_t block;
    uint32_t way;    /* the successor's position; of a pointer or a callback, the ref */
    uint32_t next;   /* the first block behind it; of a pointer, one of them */
    uint32_t behind; /* unreached blocks that it leads to, through calls */
    uint32_t errors; /* those of them that only handle errors */
    uint32_t others; /* blockers of the same line, such as a switch's other ways, merged into it */
    double score;
};

typedef ARRAY(struct blocker) blocker_array;

/* A program with a flag per block for whether it has run. Both must outlive this. */
struct terrain {
    const struct program *program;
    const bool *reached;
    struct pointers pointers;
};

void terrain_init(struct terrain *terrain, const struct program *program, const bool *reached);
void terrain_free(struct terrain *terrain);

/* Appends every blocker but callbacks and exceptions, in the program's order and unmeasured. */
void blockers_list(const struct terrain *terrain, blocker_array *blockers);

/*
 * Finds the nearest blocker on a way to an unreached block, unmeasured. Returns false if nothing
 * that has run leads there.
 */
bool blocker_before(const struct terrain *terrain, uint32_t block, struct blocker *blocker);

/* Where the test that ends a block is written. */
struct place condition_place(const struct map *map, const struct map_block *block);
/* Of the condition or the call. The line is 0 if the program has none for it. */
struct place blocker_place(const struct map *map, const struct blocker *blocker);
/* Equal for blockers that a reader takes for one: those of a line, in any instance of it. */
uint64_t blocker_key(const struct map *map, const struct blocker *blocker);
/* The first line behind it, or line 0 if that is not known. */
struct place blocker_next_place(const struct map *map, const struct blocker *blocker);

#endif
