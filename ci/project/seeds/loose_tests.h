/* Tests that the build ignores, as when they belong to another build system or are switched off. */
#ifndef GIMLET_CI_PROJECT_SEEDS_LOOSE_TESTS_H
#define GIMLET_CI_PROJECT_SEEDS_LOOSE_TESTS_H

#include "ci/project/seeds/test_suite.h"

/*
 * Links with the library those of `sources` that have a main(), name a watched function, and are
 * not among `built`. Appends a command to run each. It links no more after the suite's time limit.
 */
int loose_tests_add(const struct test_suite *suite, const string_array *sources,
                    const struct steps *built, const watch_array *watches, struct buffer *command,
                    struct error *error);

#endif
