/* A built project as a library: what a further source needs to be compiled and linked with it. */
#ifndef GIMLET_CI_PROJECT_BUILD_LIBRARY_H
#define GIMLET_CI_PROJECT_BUILD_LIBRARY_H

#include "ci/project/build/build.h"

/*
 * The build's own objects, but for its tests' and those with a main(). Unlike the libraries that
 * the project makes, it hides no symbol, and is there whatever the project makes.
 */
#define LIBRARY_ARCHIVE PROGRAMS_FOLDER "/library.a"

/* A zeroed one is closed. */
struct library {
    const struct build *build;
    const struct tree *tree;
    const struct compilation *typical; /* one with the commonest flags, or NULL */
    string_array include_flags;        /* of all its sources, and then guesses */
    string_array externals;            /* other projects' libraries, as words for the linker */
    string_array registrars;           /* members that only their constructors put to use */
    uint32_t object_count;
    bool has_cxx;
};

/* Makes the archive if it is missing. The build and the tree must outlive the library. */
int library_open(struct library *library, const struct build *build, const struct tree *tree,
                 struct error *error);
void library_close(struct library *library);

/* The flags for a source: its own if the build compiled it, and otherwise the library's. */
void library_flags(const struct library *library, const char *source, string_array *flags);
/* It is an error if the build compiled a source past the wrappers, since its flags are then lost.
 */
int library_check_source(const struct library *library, const char *source, struct error *error);
/* Appends the absolute paths of the headers that seem meant for the library's users. */
void library_public_headers(const struct library *library, string_array *headers);

/* externals.c */
void externals_find(const struct build *build, string_array *externals);

#endif
