/* A proof that two builds are the same program. */
#ifndef GIMLET_GRAPH_IDENTICAL_H
#define GIMLET_GRAPH_IDENTICAL_H

#include "graph/program.h"

/*
 * Whether both load the same bytes at the same addresses, in every module and in the libraries of
 * their own trees. Only the program map, the build ID and the name of the tree's root may differ,
 * and a root that is compiled in must have the same length in both. The roots are absolute.
 *
 * Any doubt gives false: a program that can load or start other code, or one whose sanitizer
 * records a line that has moved. Files that the program reads as it runs are not compared.
 */
bool programs_identical(const struct program *a, const struct program *b, const char *root_a,
                        const char *root_b);

#endif
