/* Which source defines a name, without a compiler: macros are not expanded, and all arms count. */
#ifndef GIMLET_CI_PROJECT_TREE_DEFINITIONS_H
#define GIMLET_CI_PROJECT_TREE_DEFINITIONS_H

#include "ci/project/tree/tree.h"

#define HARNESS_FUNCTION "LLVMFuzzerTestOneInput"

/* Whether C or C++ text defines a function or variable of that name that other files can use. */
bool text_defines(struct bytes text, const char *name);
/* Appends the tree's sources that define a harness. Vendored ones count if there are no others. */
void tree_find_harnesses(const struct tree *tree, string_array *sources);

#endif
