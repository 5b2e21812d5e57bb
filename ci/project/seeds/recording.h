/* One run of a project's tests, turned into seeds and command lines, and kept for later runs. */
#ifndef GIMLET_CI_PROJECT_SEEDS_RECORDING_H
#define GIMLET_CI_PROJECT_SEEDS_RECORDING_H

#include "ci/project/seeds/command_lines.h"
#include "ci/project/seeds/test_suite.h"

/* A harness to record for. */
struct listener {
    const char *name;
    char *const *argv; /* or NULL, for files as they are */
};

struct recording_order {
    struct test_suite suite;
    bool runs_tests;
    const char *folder; /* for all that is kept */
    ARRAY(struct listener) harnesses;
    /* Absolute paths of files that are seeds as well: always, and where the tests show few. */
    string_array new_samples, samples;
};

/* A command line that the tests use. */
struct recorded_command {
    char *program;          /* from the root */
    string_array arguments; /* "@@" has the input's ending after it */
    string_array options;
    string_array settings; /* of the environment, as NAME=VALUE */
    char *seeds;           /* a folder */
};

typedef ARRAY(struct recorded_command) recorded_command_array;

/* Runs the tests, unless the folder has a recording for the same command and harnesses. */
int recording_obtain(const struct recording_order *order, recorded_command_array *commands,
                     struct error *error);
void recorded_commands_free(recorded_command_array *commands);
/*
 * The folder of a harness's seeds, which is missing if there are none. Those from the new samples
 * have their own. The caller frees it.
 */
char *recording_seeds_of(const char *folder, const char *harness, bool are_new);

/*
 * For gimlet seeds: runs a job, and writes seeds for one program from what its tests use. Returns
 * as job_run() does.
 */
int seeds_record(struct job job, char *const *argv, struct seed_writer *writer,
                 struct error *error);

#endif
