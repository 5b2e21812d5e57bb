/* The lines in which two texts differ, and where a line of one went in the other. */
#ifndef GIMLET_PATCHMAP_DIFF_HUNKS_H
#define GIMLET_PATCHMAP_DIFF_HUNKS_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

/* Lines count from 1. Where one side has none, its `first` is the line after the gap. */
struct hunk {
    struct range removed, added;
};

typedef ARRAY(struct hunk) hunk_array;
typedef ARRAY(struct bytes) line_array;

/* Appends hunks without context, as git diff -U0 finds them. */
void hunks_between(struct bytes old, struct bytes new, hunk_array *hunks);

/* The old lines that a new one stands for: itself, or else all that its hunk removed. */
struct range hunks_old_lines(const hunk_array *hunks, uint32_t new_line);
bool hunks_add_line(const hunk_array *hunks, uint32_t new_line);

/* Decodes a text and makes each line end in LF alone, so that how it was saved does not count. */
void lines_normalise(struct buffer *text);
/* Appends the lines of a normalised text, without their ends. */
void lines_split(struct bytes text, line_array *lines);
/* Ignores white space at either end. */
bool lines_equal(struct bytes a, struct bytes b);

#endif
