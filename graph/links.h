/*
 * The edges that a map only implies: predecessors, and who may call whom.
 *
 * A call leads to a *callee set*: the functions of one name, or for an indirect call, those of one
 * type whose address may be taken. Sets keep the graph linear in the size of the program.
 */
#ifndef GIMLET_GRAPH_LINKS_H
#define GIMLET_GRAPH_LINKS_H

#include "common/formats/map.h"

/* A list of indexes for each of some things. */
struct lists {
    uint32_t *starts, *items;
};

struct indexes {
    const uint32_t *items;
    uint32_t count;
};

struct links {
    struct lists predecessors; /* block -> blocks */
    uint32_t set_count;
    uint32_t first_indirect_set;
    uint32_t *ref_sets;   /* ref -> the set that it calls or takes the address of, or NONE */
    struct lists members; /* set -> functions */
    struct lists sets;    /* function -> sets */
    struct lists users;   /* set -> refs */
    uint32_t *ref_blocks; /* ref -> block */
};

void links_build(struct links *links, const struct map *map);
void links_free(struct links *links);

static inline struct indexes lists_get(const struct lists *lists, uint32_t index)
{
    return (struct indexes){lists->items + lists->starts[index],
                            lists->starts[index + 1] - lists->starts[index]};
}

/* `item` is a pointer to each index in the list of `index`. */
#define lists_each(item, lists, index)                                                             \
    for (const uint32_t *item = (lists)->items + (lists)->starts[index];                           \
         item < (lists)->items + (lists)->starts[(index) + 1]; item++)

#endif
