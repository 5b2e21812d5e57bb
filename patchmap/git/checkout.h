/* The commit that a branch is compared with, and a tree of it outside the user's repository. */
#ifndef GIMLET_PATCHMAP_GIT_CHECKOUT_H
#define GIMLET_PATCHMAP_GIT_CHECKOUT_H

#include "common/base/error.h"

enum {
    COMMIT_NAME_SIZE = 41,
};

/* Finds the commit that `revision` names, and the one at which HEAD's history left it. */
int checkout_find_base(const char *start, const char *revision, char named[COMMIT_NAME_SIZE],
                       char fork[COMMIT_NAME_SIZE], struct error *error);

/* Fails if a submodule that is checked out, at any depth, is not at the commit of the index. */
int checkout_check_submodules(const char *root, struct error *error);

/*
 * Makes `folder` a repository that borrows the objects of the one at `root`, and checks the commit
 * out there, with those of its submodules that `root` has, or had before a move or a removal.
 */
int checkout_create(const char *root, const char *commit, const char *folder, struct error *error);

#endif
