/* A change without git: the difference between two trees. */
#ifndef GIMLET_CI_PROJECT_TREE_COMPARE_H
#define GIMLET_CI_PROJECT_TREE_COMPARE_H

#include "ci/project/tree/tree.h"
#include "patchmap/diff/change.h"

/* The change's root is the new tree's. It has no name yet. */
struct change *trees_compare(const struct tree *old, const struct tree *new);
/* Writes a change as a unified diff, from which other commands can load it again. */
int change_save(const struct change *change, const char *path, struct error *error);

#endif
