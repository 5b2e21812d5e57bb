/* What the files of this folder share about an open project. */
#ifndef GIMLET_CI_PROJECT_WORKSPACE_H
#define GIMLET_CI_PROJECT_WORKSPACE_H

#include <sys/types.h>

#include "ci/project/build/harnesses.h"
#include "ci/project/project.h"

struct workspace {
    struct workshop workshop;
    char *folder;  /* absolute: where builds and recorded seeds are kept between runs */
    int lock;      /* on that folder, or -1 */
    char *scratch; /* a folder around `staged` that lasts for this run, or NULL */

    struct tree tree;             /* the user's */
    string_array edited;          /* the change's files */
    string_array harness_sources; /* those that are to be built */
    string_array skipped_sources; /* those of them that do not build on the head */
    bool builds_everything;       /* since a program that the user named may be a test */
    struct build builds[REVISIONS];
    struct tree head_tree; /* borrows the user's list of files, for the head's root */
    struct library library;
    struct project_library public_library;

    char *commit;  /* the base, or NULL without git */
    char *staged;  /* the base's sources. A build that is not kept happens right there */
    pid_t builder; /* of the base, or 0 */
    int report;    /* a pipe from it */
    bool has_started_base, has_base;
    uint32_t broken; /* one of the skipped sources that builds on the base, or NONE */

    ARRAY(char **) lent; /* arrays that campaigns' options point to */
};

/* base.c */
/* Settles what the base is, and loads the change. */
int base_choose(struct project *project, struct error *error);
/* Completes `staged`, with what is carried to it. */
int base_stage(const struct project *project, struct error *error);

/* base_build.c */
/* Before the head is built: if its last build was of the base's sources, the base takes that over.
 */
void base_inherit_head(const struct project *project);
void base_build_stop(struct workspace *workspace);

/* programs.c */
/* Builds the head, and the first time lists the programs that are known without the tests. */
int programs_build(struct project *project, struct error *error);
struct project_program *program_add(struct project *project, const char *name, const char *path,
                                    const string_array *arguments);
void program_set_command(const struct project *project, struct project_program *program,
                         enum revision revision, const char *path);
void project_program_free(struct project_program *program);
/* Whether the tests should be watched for command-line programs that reach the change. */
bool programs_miss_change(const struct project *project);

/* provide.c */
/* Gives each program its seeds, and adds those that only the tests show. */
int programs_provide(struct project *project, struct error *error);
/* The tests must be run again, since they have changed. */
void recording_forget(const struct workspace *workspace);
/* Whether a folder of seeds was recorded from the tests. */
bool recording_holds(const struct workspace *workspace, const char *path);
/* Files among the tests and examples that may be inputs, as absolute paths. */
void samples_list(const struct project *project, string_array *samples);

/* drafts.c */
int draft_link(const struct project *project, struct project_program *program,
               enum revision revision, struct error *error);
void project_library_free(struct project_library *library);

#endif
