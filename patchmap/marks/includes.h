/* Which of a program's files include which, as far as their text shows. */
#ifndef GIMLET_PATCHMAP_MARKS_INCLUDES_H
#define GIMLET_PATCHMAP_MARKS_INCLUDES_H

#include "patchmap/marks/sources.h"

struct inclusion {
    uint32_t from, to; /* sources */
    uint32_t line;
};

typedef ARRAY(struct inclusion) inclusion_array;

/*
 * Follows every #include from the program's files, and adds the tree's headers to the sources. With
 * no include path to go by, a name stands for each file of the tree that ends in it.
 */
void includes_find(struct sources *sources, inclusion_array *inclusions);

/* Adds every C and C++ file of the tree to the sources, and follows the #includes of all. */
void includes_find_all(struct sources *sources, inclusion_array *inclusions);

/* Returns a flag for each source, for the caller to free: is it ever compiled with this one? */
bool *includes_companions(const struct sources *sources, const inclusion_array *inclusions,
                          const struct source *source);

#endif
