/* Leading a kept build to the wrappers where it names its compiler, whatever $CC says. */
#ifndef GIMLET_CI_PROJECT_BUILD_ALIASES_H
#define GIMLET_CI_PROJECT_BUILD_ALIASES_H

#include "ci/project/build/build.h"

/*
 * For a fresh copy of `tree`: makes the folder that comes first on the build's PATH, and puts its
 * aliases in the place of compilers that the copy's build files name by an absolute path.
 */
int aliases_make(const struct build *build, const struct tree *tree, struct error *error);

#endif
