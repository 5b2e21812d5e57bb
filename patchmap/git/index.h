/* A repository's index, in whatever form git keeps it. */
#ifndef GIMLET_PATCHMAP_GIT_INDEX_H
#define GIMLET_PATCHMAP_GIT_INDEX_H

#include <git2.h>

#include "common/base/error.h"

/*
 * A sparse or split index, which libgit2 cannot read, is listed by git and stands in memory for the
 * repository's own from then on. The caller frees the result with git_index_free().
 */
git_index *repository_index(git_repository *repository, struct error *error);

#endif
