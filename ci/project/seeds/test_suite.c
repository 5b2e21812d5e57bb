#include "ci/project/seeds/test_suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/seeds/loose_tests.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "common/formats/build_log.h"
#include "patchmap/diff/paths.h"

#define TESTED_COPY "tested"

enum {
    BUILDING_SHARE = 2
};

enum runner {
    RUNNER_NONE,
    RUNNER_CTEST,
    RUNNER_MESON,
    RUNNER_MAKE,
    RUNNER_SCRIPT,
};

struct found_tests {
    enum runner runner;
    struct buffer folder; /* from the root, as a word for the shell */
    const char *target;   /* of make, or the script */
};

static const char *test_target(const char *root, const char *makefile)
{
    static const char *const targets[] = {"check", "test", "tests"};
    struct buffer text = {0};
    const char *found = NULL;

    source_read(root, makefile, &text);
    for (size_t i = 0; !found && i < COUNT_OF(targets); i++) {
        size_t length = strlen(targets[i]);
        struct bytes line;

        for (struct bytes rest = buffer_bytes(&text); text_next_line(&rest, &line);)
            if (line.size > length && memcmp(line.data, targets[i], length) == 0 &&
                strchr(": ", line.data[length]) && memchr(line.data, ':', line.size))
                found = targets[i];
    }
    buffer_free(&text);
    return found;
}

static void look_in(const char *root, const char *folder, bool takes_make,
                    struct found_tests *found)
{
    static const char *const makefiles[] = {"GNUmakefile", "makefile", "Makefile"};
    char *path = path_join(root, folder);

    if (exists_below(path, "CTestTestfile.cmake"))
        found->runner = RUNNER_CTEST;
    else if (exists_below(path, "meson-info"))
        found->runner = RUNNER_MESON;
    for (size_t i = 0; takes_make && !found->runner && i < COUNT_OF(makefiles); i++)
        if ((found->target = test_target(path, makefiles[i])))
            found->runner = RUNNER_MAKE;
    if (found->runner)
        command_add(&found->folder, folder);
    free(path);
}

static void look_for_script(const char *root, const char *folder, struct found_tests *found)
{
    static const char *const scripts[] = {"runtests",     "runtests.sh", "run-tests",
                                          "run-tests.sh", "run_tests",   "run_tests.sh"};

    for (size_t i = 0; !found->runner && i < COUNT_OF(scripts); i++) {
        char *path = string_format("%s/%s/%s", root, folder, scripts[i]);

        if (access(path, X_OK) == 0) {
            *found = (struct found_tests){RUNNER_SCRIPT, .target = scripts[i]};
            command_add(&found->folder, folder);
        }
        free(path);
    }
}

/*
 * Whatever built the tree, as a package's rules or the user's command, has left the signs. A folder
 * that was configured comes before a Makefile, which may be another way to build.
 */
static void find_tests(const struct build *build, struct found_tests *found)
{
    string_array names = {0};

    strings_add(&names, BUILD_FOLDER);
    strings_add(&names, ".");
    folder_list(build->root, &names, &(struct error){0});
    for (int takes_make = false; takes_make <= true; takes_make++)
        array_each(name, &names)
            if (!found->runner && !path_fits(*name, ".?* doc docs po"))
                look_in(build->root, *name, takes_make, found);
    array_each(name, &names)
        if (path_fits(*name, ". test tests"))
            look_for_script(build->root, *name, found);
    string_array_free(&names);
}

static void append_command(const struct found_tests *found, struct buffer *command)
{
    const char *folder = buffer_text(&found->folder);

    if (found->runner == RUNNER_CTEST)
        buffer_printf(command, "cd %s && ctest -j$(nproc) --timeout %d", folder, SPY_HANG_SECONDS);
    else if (found->runner == RUNNER_MESON)
        buffer_printf(command, "meson test --no-rebuild -C %s", folder);
    else if (found->runner == RUNNER_MAKE)
        buffer_printf(command, "make -i -k -C %s %s", folder, found->target);
    else if (found->runner == RUNNER_SCRIPT)
        buffer_printf(command, "cd %s && ./%s", folder, found->target);
}

char *test_suite_command(const struct test_suite *suite)
{
    struct found_tests found = {0};
    struct buffer command = {0};

    if (suite->given)
        return string_copy(suite->given);
    find_tests(suite->build, &found);
    append_command(&found, &command);
    buffer_free(&found.folder);
    return (char *)command.data;
}

static void list_edited_tests(const struct test_suite *suite, string_array *tests)
{
    array_each(path, suite->edited)
        if (path_is_test(*path) && exists_below(suite->build->root, *path))
            strings_add(tests, *path);
}

/* A Makefile's tests may clean the tree, or build it again with other flags. */
static bool needs_copy(const struct test_suite *suite, const struct found_tests *found)
{
    const struct build *build = suite->build;

    return build->is_kept &&
           (suite->given || found->runner == RUNNER_SCRIPT
                ? !recipe_tracks_headers(build->recipe)
                : found->runner == RUNNER_MAKE && build->recipe->system != SYSTEM_AUTOTOOLS);
}

static void append_targets(const struct build *build, const string_array *sources,
                           struct buffer *command)
{
    struct buffer targets = {0};

    recipe_add_targets(build->recipe, build->root, sources, false, &targets);
    if (targets.size)
        buffer_printf(command, "%s %s; ", build->recipe->make, buffer_text(&targets));
    buffer_free(&targets);
}

/* The time may run out, so the change's tests come first, and examples last. */
static void append_building(const struct test_suite *suite, const struct found_tests *found,
                            const string_array *edited, struct buffer *command)
{
    const struct build *build = suite->build;
    const struct recipe *recipe = build->recipe;
    string_array tests = {0};

    if (found->runner == RUNNER_MAKE && recipe->system == SYSTEM_AUTOTOOLS)
        buffer_printf(command,
                      "make -k -j$(nproc) -C %s check TESTS=", buffer_text(&found->folder));
    if ((recipe->system != SYSTEM_CMAKE && recipe->system != SYSTEM_MESON) ||
        needs_copy(suite, found) || !(found->runner || suite->given))
        return;
    array_each(path, &suite->library->tree->files)
        if (path_is_unit(*path) && path_is_test(*path))
            array_push(&tests, *path);
    append_targets(build, edited, command);
    append_targets(build, &tests, command);
    buffer_append_text(command, recipe->make);
    array_free(&tests);
}

static void append_direct_run(const char *path, struct buffer *command)
{
    char *folder = path_parent(path), *program = string_format("./%s", path_base(path));

    buffer_printf(command, "(cd");
    command_add(command, folder);
    buffer_printf(command, " && timeout %d", SPY_HANG_SECONDS);
    command_add(command, program);
    buffer_append_text(command, "); ");
    free(program);
    free(folder);
}

/* A commit's own test usually reaches its new code, and the suite may not get as far as that. */
static void append_edited_tests(const char *root, const struct steps *steps,
                                const string_array *edited, struct buffer *command)
{
    array_each(path, edited) {
        char *whole = path_join(root, *path);

        if (path_fits(*path, "*.sh *.test") && access(whole, X_OK) == 0 && !strstr(*path, "fuzz"))
            append_direct_run(*path, command);
        array_each(step, &steps->linkings)
            if (!step->is_shared && *step->output != '/' && linking_takes(step, steps, *path) &&
                !binary_defines(root, step->output, "__gimlet_has_harness"))
                append_direct_run(step->output, command);
        free(whole);
    }
}

static int choose_root(const struct test_suite *suite, const struct found_tests *found,
                       struct job job, char **root, struct error *error)
{
    const struct build *build = suite->build;
    struct buffer command = {0};

    if (!needs_copy(suite, found)) {
        *root = string_copy(build->root);
        return 0;
    }
    *root = string_format("%s/" TESTED_COPY "/%s", build->folder, path_base(build->root));
    remove_below(build->folder, TESTED_COPY);
    buffer_append_text(&command, "mkdir -p");
    command_add(&command, *root);
    buffer_append_text(&command, " && cp -a .");
    command_add(&command, *root);
    job.command = buffer_text(&command);

    int status = job_run(&job, error);

    if (status > 0)
        error_format(error, "cannot copy %s for its tests; see %s", build->root, job.log);
    buffer_free(&command);
    return status ? -1 : 0;
}

/* One run of the suite. */
struct testing {
    const struct test_suite *suite;
    const watch_array *watches;
    struct found_tests found;
    string_array edited; /* tests */
    char *steps_log;
    struct job job;
    bool is_built; /* otherwise the command that runs the tests builds them */
};

/* A large project, or a slow machine, shows in the time that the product took. */
static uint64_t building_time(const struct test_suite *suite)
{
    return MAX(BUILDING_SHARE * suite->time_limit, suite->build->duration / 2);
}

static void tidy(const struct testing *testing)
{
    struct steps steps = {0};

    steps_read(&steps, testing->steps_log, testing->job.directory);
    steps_remove_unfinished(&steps, testing->job.directory);
    steps_free(&steps);
}

static int build_tests(struct testing *testing, struct error *error)
{
    struct buffer command = {0};
    struct job job = testing->job;

    if (testing->suite->build->is_kept)
        append_building(testing->suite, &testing->found, &testing->edited, &command);
    job.command = buffer_text(&command);
    job.activity = "building the tests";
    job.time_limit = building_time(testing->suite);
    testing->is_built =
        command.size || !(testing->found.runner == RUNNER_MAKE || testing->suite->given);

    int status = command.size ? job_run(&job, error) : 0;

    tidy(testing);
    buffer_free(&command);
    return MIN(status, 0);
}

static int append_all_tests(const struct testing *testing, struct buffer *command,
                            struct error *error)
{
    const struct test_suite *suite = testing->suite;
    string_array loose = {0};
    struct steps built = {0};

    steps_read(&built, testing->steps_log, testing->job.directory);
    append_edited_tests(testing->job.directory, &built, &testing->edited, command);
    array_each(path, &testing->edited)
        array_push(&loose, *path);
    /* Until the suite has been built, nothing shows which tests it leaves out. */
    if (testing->is_built && !suite->given)
        array_each(path, &suite->library->tree->files)
            if (!strings_have(&testing->edited, *path))
                array_push(&loose, *path);

    int status =
        suite->given ? 0 : loose_tests_add(suite, &loose, &built, testing->watches, command, error);

    if (suite->given)
        buffer_append_text(command, suite->given);
    else
        append_command(&testing->found, command);
    steps_free(&built);
    array_free(&loose);
    return status;
}

static int run_tests(const struct testing *testing, struct observations *seen, struct error *error)
{
    struct buffer command = {0};
    struct job job = testing->job;
    int status = append_all_tests(testing, &command, error);

    job.command = buffer_text(&command);
    job.activity = "running the tests";
    job.time_limit =
        testing->suite->time_limit + (testing->is_built ? 0 : building_time(testing->suite));
    if (status == 0 && command.size && (status = spy_on(job, testing->watches, seen, error)) > 0)
        notice(&job.workshop->notices, "the tests' command %s, which stops nothing; see %s",
               error->message, job.log);
    tidy(testing);
    buffer_free(&command);
    return MIN(status, 0);
}

int test_suite_run(const struct test_suite *suite, const watch_array *watches,
                   struct observations *seen, char **root, struct error *error)
{
    const struct build *build = suite->build;
    string_array variables = {0};
    struct testing testing = {
        suite, watches, .steps_log = path_join(build->folder, "test-steps"),
        .job = {build->workshop, .directory = build->root, &variables, .log = suite->log}};

    unlink(suite->log);
    build_environment(build, &variables);
    array_push(&variables, string_format(BUILD_LOG_VARIABLE "=%s", testing.steps_log));
    find_tests(build, &testing.found);
    list_edited_tests(suite, &testing.edited);

    int status = choose_root(suite, &testing.found, testing.job, root, error);

    testing.job.directory = *root;
    if (status == 0)
        status = build_tests(&testing, error) < 0 ? -1 : run_tests(&testing, seen, error);
    string_array_free(&testing.edited);
    buffer_free(&testing.found.folder);
    string_array_free(&variables);
    free(testing.steps_log);
    return status;
}
