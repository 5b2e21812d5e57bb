/* A change as the text of files before and after it, from revisions or from a diff file. */
#ifndef GIMLET_PATCHMAP_DIFF_CHANGE_H
#define GIMLET_PATCHMAP_DIFF_CHANGE_H

#include "common/formats/saved_patch.h"
#include "patchmap/diff/hunks.h"
#include "patchmap/diff/paths.h"

/* As a revision: the files as they are on disk. */
#define WORK_TREE "WORKTREE"

struct changed_file {
    char *path, *old_path;            /* relative to the root; they differ after a rename */
    struct buffer old_text, new_text; /* normalised; empty for a missing or binary file */
    hunk_array hunks;
    bool is_excerpt;     /* the texts have only the lines that a diff file quotes, and blank ones */
    uint32_t lost_hunks; /* of a diff file: those that fit nowhere, though others do */
};

struct change {
    char *name;   /* as the user gave it */
    char *pinned; /* a name that means the same from any folder, and after branches move */
    char *root;   /* absolute: the work tree, or outside a repository the folder that a diff fits */
    ARRAY(struct changed_file) files;
    struct saved_patch *saved; /* takes the place of the files if the change is a patch map */

    /* The caller may set these. */
    const struct program *old_program; /* built before the change */
    struct notices notices;
};

void change_free(struct change *change);

/* NULL if the change leaves the file alone. */
struct changed_file *change_find(const struct change *change, const char *path);

#endif
