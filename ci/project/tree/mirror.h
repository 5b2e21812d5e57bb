/*
 * Keeping a copy of a tree up to date, so that a build in it is incremental. A manifest says what
 * was copied, since the build may rewrite those files and adds its own.
 */
#ifndef GIMLET_CI_PROJECT_TREE_MIRROR_H
#define GIMLET_CI_PROJECT_TREE_MIRROR_H

#include "ci/project/tree/tree.h"

/* A zeroed one is empty. */
struct mirror_plan {
    string_array changed; /* new files too */
    string_array removed;
    /* For each file a hash of its content, then its path and a zero. */
    struct buffer manifest;
};

/* Compares a tree with the manifest that an earlier plan had. */
int mirror_plan(struct mirror_plan *plan, const struct tree *tree, struct bytes old_manifest,
                struct error *error);
int mirror_apply(const struct mirror_plan *plan, const struct tree *tree, const char *copy,
                 struct error *error);
void mirror_plan_free(struct mirror_plan *plan);

#endif
