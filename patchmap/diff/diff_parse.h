/*
 * Unified diffs as people have them: from git, format-patch, quilt, svn or diff -u. libgit2 reads
 * only git's own, and only with its prefixes.
 */
#ifndef GIMLET_PATCHMAP_DIFF_DIFF_PARSE_H
#define GIMLET_PATCHMAP_DIFF_DIFF_PARSE_H

#include "patchmap/diff/hunks.h"

enum {
    DIFF_LINE_LIMIT = 1 << 22, /* the highest line number */
};

struct diff_hunk {
    uint32_t old_first, new_first; /* as in struct hunk */
    line_array old_lines, new_lines;
    uint32_t leading, trailing; /* how many of those are context */
};

struct diff_file {
    char *old_name, *new_name; /* unquoted; NULL for /dev/null */
    bool is_git;               /* the names are relative to the repository, with no prefix */
    ARRAY(struct diff_hunk) hunks;
};

/* A zeroed one is empty. A series of patches may name a file several times. */
struct diff {
    ARRAY(struct diff_file) files;
};

/* Takes out the escape sequences of --color, if there are any at the start of a line. */
void diff_decolour(struct buffer *text);
/* `text` is normalised, and must outlive the diff. */
int diff_parse(struct diff *diff, struct bytes text, struct error *error);
void diff_free(struct diff *diff);

#endif
