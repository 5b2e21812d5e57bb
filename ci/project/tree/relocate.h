/*
 * Copying a built tree to another place. Objects, programs and makefiles hold its absolute path,
 * and a path of the same length can be written over that with no other byte moving.
 */
#ifndef GIMLET_CI_PROJECT_TREE_RELOCATE_H
#define GIMLET_CI_PROJECT_TREE_RELOCATE_H

#include "common/base/error.h"

/* Copies the file or tree `name` from one absolute folder to another as long, and keeps its times.
 */
int relocate_copy(const char *from, const char *to, const char *name, struct error *error);

#endif
