/* Patches that have been applied to a tree, by quilt or by hand. */
#ifndef GIMLET_CI_PROJECT_TREE_PATCHES_H
#define GIMLET_CI_PROJECT_TREE_PATCHES_H

#include "common/base/error.h"

/* The path of the last patch that quilt applied, for the caller to free, or NULL. */
char *quilt_top_patch(const char *root);
/* The name of the one that follows it in the series, for the caller to free, or NULL. */
char *quilt_next_patch(const char *root);
/*
 * Puts back, in a copy of the tree, the files that quilt saved for its top patch. That also takes
 * out edits which the patch's file does not have yet. Returns 1, or 0 if none were saved.
 */
int quilt_pop(const char *root, const char *copy, struct error *error);
/* Takes a patch out of the tree at `root`, through patch(1). */
int patch_reverse(const char *patch, const char *root, struct error *error);

#endif
