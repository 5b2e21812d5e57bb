/* A change as lines of files, read from revisions or from a diff file with libgit2. */
#ifndef GIMLET_PATCHMAP_CHANGE_H
#define GIMLET_PATCHMAP_CHANGE_H

#include "common/memory.h"

/* Where one side has no lines, its `first` is the line before the gap. */
struct hunk {
    struct range removed, added;
};

struct changed_file {
    char *path; /* after the change, relative to the root */
    ARRAY(struct hunk) hunks;
};

struct change {
    char *name; /* as the user gave it */
    char *root; /* of the work tree, or NULL outside a repository */
    ARRAY(struct changed_file) files;
};

/* `name` is a commit, A..B, A...B or a diff file. `repository` may be NULL, for the current one. */
struct change *change_load(const char *name, const char *repository, struct error *error);
void change_free(struct change *change);

#endif
