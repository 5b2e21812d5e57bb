/* A source tree: the files that a project consists of, without what its builds have left. */
#ifndef GIMLET_CI_PROJECT_TREE_TREE_H
#define GIMLET_CI_PROJECT_TREE_TREE_H

#include <stdbool.h>

#include "common/base/buffer.h"
#include "common/base/memory.h"

#define CONFIG_FILE ".gimlet.conf"
/* Starts a message's last lines: the settings that would let Gimlet go on. */
#define ADD_TO_CONFIG "add to " CONFIG_FILE ":\n[gimlet]\n    "
#define RESULTS_FOLDER ".gimlet"
#define APPLIED_PATCHES ".pc/applied-patches"

enum {
    TREE_FILE_LIMIT = 1 << 30, /* bytes */
    TREE_DEPTH_LIMIT = 128,
};

/* A zeroed one is empty. */
struct tree {
    char *root;         /* absolute */
    string_array files; /* and links; from the root, sorted */
    /* A build may need them, as it may a submodule that is not checked out. One that holds only a
       build's files is not among them: make would take it for made. */
    string_array empty_folders;
};

/*
 * The nearest folder around `start` that is a git work tree or has quilt's patches applied, or else
 * `start` itself. The caller frees the absolute path.
 */
char *tree_find_root(const char *start);

/* Leaves out what git ignores, and the folder `excluded`, which is absolute, or NULL. */
int tree_open(struct tree *tree, const char *root, const char *excluded, struct error *error);
/* As tree_open(), for a tree that Gimlet has made: it leaves out only the repository. */
int tree_open_whole(struct tree *tree, const char *root, struct error *error);
void tree_close(struct tree *tree);
bool tree_has(const struct tree *tree, const char *path);
/* Adds a file, or all below a folder, whether git ignores it or not. `path` is from the root. */
int tree_add(struct tree *tree, const char *path, struct error *error);

/* Copies a file or a link to the same place below another root. `time` may be NULL, for now. */
struct timespec;
int tree_copy_file(const struct tree *tree, const char *path, const char *root,
                   const struct timespec *time, struct error *error);
int tree_copy_empty_folders(const struct tree *tree, const char *root, struct error *error);
/* All the copies get one time, so that make takes no generated file among them for outdated. */
int tree_copy(const struct tree *tree, const char *root, struct error *error);
/* Makes some files of a fresh copy newer than the rest, so that what they generate is made again.
 */
void tree_renew(const char *root, const string_array *edited);

/* Whether there is anything, even a broken link, at a path below a folder. */
bool exists_below(const char *folder, const char *path);
/* Leaves alone what lies behind a link out of the folder, since that is the user's. */
void remove_below(const char *folder, const char *path);

#endif
