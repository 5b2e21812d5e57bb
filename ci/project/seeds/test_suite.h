/* Running a built project's own tests, the change's first, under the spy. */
#ifndef GIMLET_CI_PROJECT_SEEDS_TEST_SUITE_H
#define GIMLET_CI_PROJECT_SEEDS_TEST_SUITE_H

#include "ci/project/build/library.h"
#include "ci/project/seeds/spy.h"

#define DEFAULT_TEST_TIME (20 * SECOND)

struct test_suite {
    const struct build *build;
    const char *given;          /* the user's command, or NULL */
    const string_array *edited; /* the change's files */
    uint64_t time_limit;        /* for running them; building them may take longer */
    const char *log;
    const struct library *library; /* of a kept build, for tests that it ignores */
};

/* The command that runs the tests from the root, for the caller to free, or NULL. */
char *test_suite_command(const struct test_suite *suite);

/*
 * Tests that fail or hang are no error. Sets `root` to where they ran, which the caller frees: it
 * may have been a copy of the build's tree.
 */
int test_suite_run(const struct test_suite *suite, const watch_array *watches,
                   struct observations *seen, char **root, struct error *error);

#endif
