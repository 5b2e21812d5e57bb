/* The files that differ between two revisions, or between one and the work tree. */
#ifndef GIMLET_PATCHMAP_GIT_REVISIONS_H
#define GIMLET_PATCHMAP_GIT_REVISIONS_H

#include "patchmap/diff/change.h"
#include "patchmap/git/repository.h"

/* Fills in the root and the files' texts, from the change's name and the repository at `start`. */
int revisions_load(struct change *change, const char *start, struct error *error);
bool revision_exists(const char *start, const char *name);

#endif
