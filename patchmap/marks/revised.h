/* Where two versions of a file differ in more than comments and layout. */
#ifndef GIMLET_PATCHMAP_MARKS_REVISED_H
#define GIMLET_PATCHMAP_MARKS_REVISED_H

#include "patchmap/diff/hunks.h"
#include "patchmap/marks/tokens.h"

/* Appends hunks whose ranges are of tokens, from 0, and not of lines. */
void revised_tokens(const token_array *old, const token_array *new, hunk_array *revised);

#endif
