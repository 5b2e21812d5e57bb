/* What a file of a project is for, as far as its path from the root tells. */
#ifndef GIMLET_CI_PROJECT_TREE_KINDS_H
#define GIMLET_CI_PROJECT_TREE_KINDS_H

#include <stdbool.h>

#include "common/base/memory.h"

/* Whether the whole path fits one of some shell patterns, between spaces. Case does not count. */
bool path_fits(const char *path, const char *patterns);

/* Any other file, such as a Makefile or a grammar, can alter a program with no sign in its C. */
bool path_is_prose(const char *path);
bool path_is_build_script(const char *path);
/* C or C++ that is compiled, not included. */
bool path_is_unit(const char *path);
bool path_is_cxx(const char *path);
/* Tests, harnesses and their data. */
bool path_is_test(const char *path);
/* Those, and examples, benchmarks and documentation: not what the project ships. */
bool path_is_auxiliary(const char *path);
bool path_is_vendored(const char *path);
/* Data among the tests and examples, which may be an input. */
bool path_is_sample(const char *path);

/* The path without the ending of its last component. The caller frees it. */
char *path_without_ending(const char *path);
uint32_t path_depth(const char *path);
/* How many folders two paths start with in common. */
uint32_t path_shared_depth(const char *one, const char *other);

#endif
