/* Reading a change from whatever names it. */
#ifndef GIMLET_PATCHMAP_LOAD_H
#define GIMLET_PATCHMAP_LOAD_H

#include "patchmap/diff/change.h"

/*
 * `name` is a commit, A..B, A...B, WORK_TREE, a diff file or a patch map. `repository` may be NULL,
 * for the one around the current folder.
 */
struct change *change_load(const char *name, const char *repository, struct error *error);

#endif
