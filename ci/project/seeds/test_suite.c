#include "ci/project/seeds/test_suite.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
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
};

struct found_tests {
    enum runner runner;
    struct buffer folder; /* from the root, as a word for the shell */
    const char *target;   /* of make */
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

static void look_in(const char *root, const char *folder, struct found_tests *found)
{
    static const char *const makefiles[] = {"GNUmakefile", "makefile", "Makefile"};
    char *path = path_join(root, folder);

    if (exists_below(path, "CTestTestfile.cmake"))
        found->runner = RUNNER_CTEST;
    else if (exists_below(path, "meson-info"))
        found->runner = RUNNER_MESON;
    for (size_t i = 0; !found->runner && i < COUNT_OF(makefiles); i++)
        if ((found->target = test_target(path, makefiles[i])))
            found->runner = RUNNER_MAKE;
    if (found->runner)
        command_add(&found->folder, folder);
    free(path);
}

/* Whatever built the tree, as a package's rules or the user's command, has left the signs. */
static void find_tests(const struct build *build, struct found_tests *found)
{
    string_array names = {0};

    look_in(build->root, BUILD_FOLDER, found);
    if (!found->runner)
        look_in(build->root, ".", found);
    folder_list(build->root, &names, &(struct error){0});
    array_each(name, &names)
        if (!found->runner && **name != '.' && !path_fits(*name, "doc docs po"))
            look_in(build->root, *name, found);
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

static void append_building(const struct test_suite *suite, const struct found_tests *found,
                            const string_array *edited, struct buffer *command)
{
    const struct build *build = suite->build;
    const struct recipe *recipe = build->recipe;
    struct buffer targets = {0};

    recipe_add_targets(recipe, build->root, edited, false, &targets);
    if (targets.size)
        buffer_printf(command, "%s %s; ", recipe->make, buffer_text(&targets));
    if (recipe->system == SYSTEM_CMAKE || recipe->system == SYSTEM_MESON)
        buffer_append_text(command, recipe->make);
    else if (found->runner == RUNNER_MAKE && recipe->system == SYSTEM_AUTOTOOLS)
        buffer_printf(command,
                      "make -k -j$(nproc) -C %s check TESTS=", buffer_text(&found->folder));
    buffer_free(&targets);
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
static void append_edited_tests(const char *root, const char *steps_log, const string_array *edited,
                                struct buffer *command)
{
    struct steps steps = {0};

    steps_read(&steps, steps_log, root);
    array_each(path, edited) {
        char *whole = path_join(root, *path);

        if (path_fits(*path, "*.sh *.test") && access(whole, X_OK) == 0 && !strstr(*path, "fuzz"))
            append_direct_run(*path, command);
        array_each(step, &steps.linkings)
            if (!step->is_shared && *step->output != '/' && linking_takes(step, &steps, *path) &&
                !binary_defines(root, step->output, "__gimlet_has_harness"))
                append_direct_run(step->output, command);
        free(whole);
    }
    steps_free(&steps);
}

/* A Makefile's tests may clean the tree, or build it again with other flags. */
static int choose_root(const struct test_suite *suite, struct job job, char **root,
                       struct error *error)
{
    const struct build *build = suite->build;
    struct buffer command = {0};

    if (!build->is_kept || recipe_tracks_headers(build->recipe)) {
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

static int build_and_run(const struct test_suite *suite, struct job job, const char *steps_log,
                         const watch_array *watches, struct observations *seen, struct error *error)
{
    struct found_tests found = {0};
    struct buffer command = {0};
    string_array edited = {0};

    find_tests(suite->build, &found);
    list_edited_tests(suite, &edited);
    if (suite->build->is_kept)
        append_building(suite, &found, &edited, &command);
    job.command = buffer_text(&command);
    job.activity = "building the tests";
    job.time_limit = BUILDING_SHARE * suite->time_limit;

    int status = command.size ? job_run(&job, error) : 0;

    /* Where they are not built beforehand, the command that runs them builds them. */
    job.time_limit = suite->time_limit + (command.size ? 0 : job.time_limit);
    buffer_clear(&command);
    append_edited_tests(job.directory, steps_log, &edited, &command);
    if (suite->given)
        buffer_append_text(&command, suite->given);
    else
        append_command(&found, &command);
    job.command = buffer_text(&command);
    job.activity = "running the tests";
    if (status >= 0 && (status = spy_on(job, watches, seen, error)) > 0)
        notice(&job.workshop->notices, "the tests' command %s, which stops nothing; see %s",
               error->message, job.log);
    string_array_free(&edited);
    buffer_free(&command);
    buffer_free(&found.folder);
    return MIN(status, 0);
}

int test_suite_run(const struct test_suite *suite, const watch_array *watches,
                   struct observations *seen, char **root, struct error *error)
{
    const struct build *build = suite->build;
    char *steps_log = path_join(build->folder, "test-steps");
    string_array variables = {0};
    struct job job = {build->workshop, .directory = build->root, &variables, .log = suite->log};

    unlink(suite->log);
    build_environment(build, &variables);
    array_push(&variables, string_format(BUILD_LOG_VARIABLE "=%s", steps_log));

    int status = choose_root(suite, job, root, error);

    job.directory = *root;
    if (status == 0)
        status = build_and_run(suite, job, steps_log, watches, seen, error);
    string_array_free(&variables);
    free(steps_log);
    return status;
}
