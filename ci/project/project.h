/* From a source tree to a change and the programs to fuzz, each built before and after it. */
#ifndef GIMLET_CI_PROJECT_PROJECT_H
#define GIMLET_CI_PROJECT_PROJECT_H

#include "ci/project/seeds/conventions.h"
#include "fuzzer/options.h"

#define DEFAULT_SANITIZERS "address,undefined"

/* What is NULL or empty is guessed, and each guess is a notice. */
struct project_options {
    const char *root; /* of the user's tree, absolute */
    /* At most one of these three. */
    const char *base; /* a revision */
    const char *base_folder;
    string_array reversed_patches;
    bool skips_base;
    string_array carried; /* paths that the base takes from the work tree */

    const char *build;      /* a shell command. With `argv` too, it runs in the user's own tree */
    const char *sanitizers; /* for a build that names none, or NULL for none */
    string_array harness_flags;
    char *const *argv;     /* the program, relative to the root, and its arguments */
    string_array programs; /* more of those, each as one text */
    bool may_draft;        /* a library without a program is no error */

    const char *test; /* a shell command */
    uint64_t test_time;
    bool skips_tests;
    string_array given_seeds; /* folders that every program gets, so that they can be named */

    const char *folder; /* of the results */
    const char *tools;  /* the folder of gimlet-cc and gimlet-c++ */
    const volatile sig_atomic_t *interrupted;
    struct notices notices;
};

enum revision {
    REVISION_HEAD,
    REVISION_BASE,
    REVISIONS,
};

struct project_program {
    char *name; /* as the user would give it */
    /* Each ends in NULL. The base's is empty if it lacks the program. */
    string_array argv[REVISIONS];
    bool is_harness;
    bool is_draft; /* Gimlet wrote its harness */

    char *path;   /* from the root of either tree */
    char *source; /* of its harness, or NULL */
    string_array arguments;
    string_array options; /* that the tests give it, as --option takes them */
    struct provisions provisions;
    string_array spare_seeds; /* those of its seed folders that were recorded from the tests */
};

struct project {
    struct project_options options;
    struct change *change; /* once the head is built, its root is the head's */
    char *base_name;
    char *roots[REVISIONS]; /* of the trees whose sources are built */
    ARRAY(struct project_program *) programs;
    struct workspace *workspace;
};

/* Finds the base and the change, and builds nothing. It needs closing either way. */
int project_open(struct project *project, const struct project_options *options,
                 struct error *error);
/* As project_open(), for looking at the head alone: there is no base and no change. */
int project_open_head(struct project *project, const struct project_options *options,
                      struct error *error);
void project_close(struct project *project);

/*
 * The first time, it also lists the programs and finds their seeds, and may start the base.
 * `plugin_argument` is for every compilation, or NULL.
 */
int project_build_head(struct project *project, const char *plugin_argument, struct error *error);
/* The base is built in the background. Its commands are set once it is awaited. */
int project_start_base(struct project *project, struct error *error);
bool project_base_is_done(struct project *project);
int project_await_base(struct project *project, struct error *error);
/* After that: it is an error if the change has broken a harness's build. */
int project_check_harnesses(const struct project *project, struct error *error);

/*
 * Turns the user's options into those for one program of one revision: its command, and whatever
 * else the project has for it. What they point to lasts as long as the project.
 */
void project_configure(const struct project *project, const struct project_program *program,
                       enum revision revision, struct campaign_options *options);

/*
 * The files of the user's tree, if the builds are in copies of it, or else NULL. All others in a
 * copy are generated, and building the tests may write them again after a program was linked.
 */
const string_array *project_copied_files(const struct project *project);

/* Whether Gimlet has linked the program, and the build compiled no library to show it the flags. */
bool project_lacks_flags(const struct project *project, const struct project_program *program);

/* The commands that built the head and that run its tests, for the caller to free, or NULL. */
char *project_build_command(const struct project *project);
char *project_test_command(const struct project *project);

/* drafts.c */

/* The head's library, in absolute paths. It lasts as long as the project. */
struct project_library {
    string_array headers, include_folders;
    string_array definitions; /* as NAME or NAME=VALUE */
    string_array libraries;   /* an archive, and words for the linker */
    string_array seed_folders, example_folders;
};

/* NULL if the head's build has no library to draft a harness for. */
const struct project_library *project_library(struct project *project);
/* Builds a harness that lies outside the trees for both, and appends its program. NULL on error. */
struct project_program *project_add_draft(struct project *project, const char *source,
                                          struct error *error);
/* Takes back the last one. */
void project_drop_draft(struct project *project);
/* Says that there is nothing to fuzz, and what the user can add. Returns -1. */
int project_refuse_no_program(const struct project *project, struct error *error);

#endif
