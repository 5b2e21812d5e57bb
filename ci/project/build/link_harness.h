/*
 * Building a harness that the project's build ignores. What the library's flags and objects leave
 * missing is learnt from the compiler's and the linker's errors, and looked for in the tree.
 */
#ifndef GIMLET_CI_PROJECT_BUILD_LINK_HARNESS_H
#define GIMLET_CI_PROJECT_BUILD_LINK_HARNESS_H

#include "ci/project/build/library.h"

struct harness_order {
    const char *source;        /* from the root, or absolute */
    const char *program;       /* from the root, in PROGRAMS_FOLDER */
    const string_array *flags; /* for every compilation, and for the link */
    bool is_test;              /* it keeps its own main() */
};

/* Returns 0 if the program is there now, 1 if it does not build, and -1 on an error. */
int harness_link(const struct library *library, const struct harness_order *order,
                 struct error *error);

/* macro_values.c */
/*
 * Appends -DNAME=VALUE for each of the first few values that the project's build files give a macro
 * without which the source stops at an #error.
 */
void macro_values_find(const struct tree *tree, const char *source, string_array *flags);

#endif
