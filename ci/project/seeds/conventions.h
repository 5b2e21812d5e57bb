/* What a project keeps for a harness by OSS-Fuzz's conventions, and in folders of the usual names.
 */
#ifndef GIMLET_CI_PROJECT_SEEDS_CONVENTIONS_H
#define GIMLET_CI_PROJECT_SEEDS_CONVENTIONS_H

#include "ci/project/tree/tree.h"

/* A zeroed one has nothing. Paths are absolute. */
struct provisions {
    string_array seeds; /* folders and archives */
    string_array dictionaries;
    uint64_t max_size, timeout_ms, memory_mb; /* 0 if not given */
    bool ignores_leaks;
};

/*
 * `harness` is the path of a source or a program, from the root, and `program` is the program's own
 * name. With `is_exact`, only what bears either name counts. A dictionary that cannot be read is
 * named in a notice, and left out.
 */
void provisions_find(struct provisions *provisions, const struct tree *tree, const char *harness,
                     const char *program, bool is_exact, const struct notices *notices);
void provisions_free(struct provisions *provisions);

/* Reads the text of a NAME.options. `dictionary` gets the name of its dict, if it has one. */
void provisions_parse_options(struct provisions *provisions, struct bytes text,
                              struct buffer *dictionary);

#endif
