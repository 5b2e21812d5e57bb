/* The harnesses of a built tree, as programs. */
#ifndef GIMLET_CI_PROJECT_BUILD_HARNESSES_H
#define GIMLET_CI_PROJECT_BUILD_HARNESSES_H

#include "ci/project/build/library.h"

struct harness {
    char *name;
    char *program; /* from the root */
    char *source;  /* from the root, or NULL if no source shows the harness's function */
};

typedef ARRAY(struct harness) harness_array;

/*
 * Appends those that the build has linked with a fuzzer's main(), and links one from each of the
 * other sources. One that does not build is named in a notice, and skipped.
 */
int harnesses_build(const struct library *library, const string_array *sources,
                    const string_array *flags, harness_array *harnesses, struct error *error);
bool harnesses_have(const harness_array *harnesses, const char *source);
void harnesses_free(harness_array *harnesses);

/* Where Gimlet links a source's harness, from the root. The caller frees it. */
char *harness_program_for(const char *source);

#endif
