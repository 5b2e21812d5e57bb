/* The git program, for the little that libgit2 cannot do: filters, and sparse or split indexes. */
#ifndef GIMLET_PATCHMAP_GIT_COMMAND_H
#define GIMLET_PATCHMAP_GIT_COMMAND_H

#include <git2.h>

#include "common/base/buffer.h"

/*
 * Runs git on a repository, without its hooks, and appends its output. `arguments` end in NULL.
 * `index` is an absolute path, or NULL for the repository's own. Git's messages are not captured.
 */
int git_command_run(git_repository *repository, const char *index, const char *const *arguments,
                    struct buffer *output, struct error *error);

#endif
