/* From a source tree to a change and the programs to fuzz, each built before and after it. */
#ifndef GIMLET_CI_PROJECT_PROJECT_H
#define GIMLET_CI_PROJECT_PROJECT_H

#include "fuzzer/options.h"

struct project_options {
    const char *repository; /* NULL for the one around the current folder */
    const char *base;       /* a revision */
    const char *build;      /* a shell command */
    char *const *argv;      /* the program, relative to the root, and its arguments */
    string_array carried;   /* paths that the base takes from the work tree */
    bool skips_base;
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
    string_array
        argv[REVISIONS]; /* each ends in NULL; the base's is empty if it lacks the program */
    bool is_draft;       /* Gimlet wrote its harness */
};

struct project {
    struct project_options options;
    struct change *change;
    char *base_name;
    char *roots[REVISIONS]; /* of the trees whose sources are built */
    ARRAY(struct project_program *) programs;
    char *scratch;
};

/* Finds the base and the change, and builds nothing. It needs closing either way. */
int project_open(struct project *project, const struct project_options *options,
                 struct error *error);
void project_close(struct project *project);

/* Lists the programs the first time. `plugin_argument` is for every compilation, or NULL. */
int project_build_head(struct project *project, const char *plugin_argument, struct error *error);
/* The base may be built in the background. Its root and its commands are set once it is awaited. */
int project_start_base(struct project *project, struct error *error);
bool project_base_is_done(struct project *project);
int project_await_base(struct project *project, struct error *error);

/*
 * Turns the user's options into those for one program of one revision: its command, and whatever
 * else the project has for it. What they point to lasts as long as the project.
 */
void project_configure(const struct project *project, const struct project_program *program,
                       enum revision revision, struct campaign_options *options);

#endif
