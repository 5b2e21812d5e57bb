/* Drafting a libFuzzer harness from a library's public headers. docs/harness.md has the method. */
#ifndef GIMLET_HARNESS_HARNESS_H
#define GIMLET_HARNESS_HARNESS_H

#include <signal.h>

#include "common/base/clock.h"
#include "patchmap/diff/change.h"

#define DEFAULT_DRAFTING_TIME (100 * SECOND)

/* The caller owns everything here. Paths are absolute, or relative to the current folder. */
struct harness_options {
    const char *tools; /* the folder of gimlet-cc */
    string_array headers, include_folders;
    bool guesses_headers;     /* so those that do not compile as C are left out */
    string_array definitions; /* as NAME or NAME=VALUE */
    /* Archives, shared libraries and objects, and words for the linker such as -lz. */
    string_array libraries;
    string_array seed_folders;     /* or files */
    string_array example_folders;  /* of tests and examples; none to look beside the headers */
    const struct change *change;   /* NULL to draft for the whole library */
    string_array tested_functions; /* changed ones that need no way to them */
    bool needs_change;             /* it is an error if no public function leads to the rest */
    uint64_t time_limit;           /* 0 for the default. Most drafts need far less */
    const char *output;            /* written only if there is a draft */
    const volatile sig_atomic_t *interrupted; /* or NULL */
    struct notices progress;
};

struct omission {
    char *function, *reason;
    uint32_t blocks; /* that it may reach, and that the draft did not run */
};

struct harness_result {
    string_array calls;              /* the public functions that the draft calls */
    ARRAY(struct omission) left_out; /* largest first */
    string_array faults;             /* headlines of failures that seem to be the library's own */
    uint32_t edges_covered, edges_total;
    uint32_t cxx_functions; /* which have C++ linkage, and are never called */
    /* `gimlet-cc COMPILE_FLAGS FILE LINK_FLAGS` builds it. Paths in them are absolute. */
    string_array compile_flags, link_flags;
};

/*
 * Returns -1 if no draft works; the error then lists the best candidates. The result needs freeing
 * either way. A failure inside changed code never costs the draft a call.
 */
int harness_draft(const struct harness_options *options, struct harness_result *result,
                  struct error *error);
/* Appends the result in words. */
void harness_describe(const struct harness_result *result, struct buffer *out);
void harness_result_free(struct harness_result *result);

#endif
