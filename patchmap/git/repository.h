/* Commits of a git repository, through libgit2, which is only ever read. */
#ifndef GIMLET_PATCHMAP_GIT_REPOSITORY_H
#define GIMLET_PATCHMAP_GIT_REPOSITORY_H

#include <git2.h>
#include <stdbool.h>

#include "common/base/error.h"

/* Opens the repository around a folder. */
git_repository *repository_open(const char *start, struct error *error);
void repository_close(git_repository *repository);
/* The work tree around a folder, as an absolute path for the caller to free, or NULL. */
char *repository_root(const char *start);

int repository_resolve(git_repository *repository, const char *revision, git_oid *commit,
                       struct error *error);
int repository_merge_base(git_repository *repository, const git_oid *one, const git_oid *other,
                          git_oid *base, struct error *error);

/* Reports libgit2's last error after `what`, with the remedy if history is missing. Returns -1. */
int repository_failure(git_repository *repository, const char *what, const char *remedy,
                       struct error *error);

#endif
