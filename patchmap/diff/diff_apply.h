/* From a diff to whole files: finds each on disk, and undoes the diff to get its old text. */
#ifndef GIMLET_PATCHMAP_DIFF_DIFF_APPLY_H
#define GIMLET_PATCHMAP_DIFF_DIFF_APPLY_H

#include "patchmap/diff/change.h"
#include "patchmap/diff/diff_parse.h"

/* For use outside a repository: `folder`, or one around the diff file if the diff fits that. */
char *diff_guess_root(const struct diff *diff, const char *folder, const char *diff_path);

/*
 * Adds the diff's files to a change that has its root. Names are tried from `folder` too. A file
 * that is missing, or that the diff fits in neither direction, becomes an excerpt.
 */
void diff_apply(const struct diff *diff, const char *folder, struct change *change);

#endif
