/*
 * One revision's build, with the wrappers as its compilers.
 *
 * A *kept* build happens in a copy of the tree that lasts between runs, and does again only what
 * has become outdated. The other kind runs the user's command in a tree as it stands.
 */
#ifndef GIMLET_CI_PROJECT_BUILD_BUILD_H
#define GIMLET_CI_PROJECT_BUILD_BUILD_H

#include "ci/project/build/recipe.h"
#include "ci/project/build/steps.h"
#include "ci/project/job.h"

/* In a kept build's tree: the harnesses that Gimlet links, and the objects that it compiles. */
#define PROGRAMS_FOLDER "gimlet-programs"
#define OBJECTS_FOLDER "gimlet-objects"

/* In the build's folder. */
#define STEPS_FILE "steps"

/* Set the first two groups of fields in a zeroed one. */
struct build {
    const struct workshop *workshop;
    const char *activity;        /* as "building the head" */
    const char *given;           /* the user's command, or NULL */
    const char *sanitizers;      /* for the wrappers to add, or NULL; a failure may reset it */
    const char *plugin_argument; /* such as "learn", or NULL */
    bool is_kept;
    bool is_package;                   /* Debian's */
    bool has_harnesses;                /* the code is then compiled as for OSS-Fuzz */
    bool must_sanitize;                /* since the other revision is */
    const struct recipe *first_choice; /* or NULL */

    /* The build owns these. All are absolute. */
    char *folder; /* for its own files, and a kept build's tree */
    char *root;
    char *log;

    recipe_array recipes;
    const struct recipe *recipe; /* the one that worked */
    struct steps steps;
    bool tests_changed; /* since the last build */
    uint64_t duration;  /* of the latest update */
};

void build_free(struct build *build);

/* Appends the settings that make a job compile as this build does, but leave its steps alone. */
void build_environment(const struct build *build, string_array *variables);

/* `edited` names the change's files: an error in one of those is not worth a second try. */
int build_in_place(struct build *build, const string_array *edited, struct error *error);
/*
 * Brings a kept build up to date with a tree. With `harnesses`, it may build only them and the
 * products.
 */
int build_update(struct build *build, const struct tree *tree, const string_array *harnesses,
                 const string_array *edited, struct error *error);
/*
 * Makes a kept build a copy of `twin`, whose folder has a path as long, so that the next update
 * builds only what differs. One that it could go on from stays, unless the twin `is_closer`.
 */
void build_start_from(const struct build *build, const struct build *twin, bool is_closer);

/* Runs a command at the root. Returns as job_run() does; a failure quotes the log. */
int build_command(const struct build *build, const char *command, const string_array *variables,
                  struct error *error);
/* As build_command(), but the steps are logged, and then read. */
int build_step(struct build *build, const char *command, struct error *error);
void build_read_steps(struct build *build);
/* Whether the log has a compiler's or linker's error: in one of `files`, unless that is NULL. */
bool build_has_compile_error(const struct build *build, const string_array *files);
/* Whether a sanitizer has stopped a test that the build runs, and nothing failed to compile. */
bool build_fails_in_test(const struct build *build);
/*
 * Before the sanitizers are given up: it is an error if the log of a failed build has a sanitizer's
 * stack that leads through one of `edited`, since that may be the very bug to find.
 */
int build_check_reports(const struct build *build, struct bytes log, const string_array *edited,
                        struct error *error);

#endif
