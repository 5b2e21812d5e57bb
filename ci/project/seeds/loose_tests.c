#include "ci/project/seeds/loose_tests.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/build/link_harness.h"
#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "patchmap/diff/paths.h"

enum {
    MOST_LOOSE_TESTS = 16
};

static bool names_watched_function(const char *text, const watch_array *watches)
{
    array_each(watch, watches)
        if (watch->extent != EXTENT_NONE && strstr(text, watch->function))
            return true;
    return false;
}

static bool is_worth_linking(const struct test_suite *suite, const char *path,
                             const watch_array *watches)
{
    struct buffer text = {0};
    bool is_worth = path_is_unit(path) && path_is_test(path) && !path_is_vendored(path) &&
                    !path_fits(path, "*fuzz* *harness*") &&
                    !steps_find(&suite->build->steps, path) &&
                    source_read(suite->build->root, path, &text) &&
                    names_watched_function(buffer_text(&text), watches) &&
                    text_defines(buffer_bytes(&text), "main");

    buffer_free(&text);
    return is_worth;
}

/* Its data may be named from its own folder, or from the root. A signal is not for want of data. */
static void append_run(const char *root, const char *source, const char *program,
                       struct buffer *command)
{
    char *folder = path_parent(source), *whole = path_join(root, program);

    buffer_append_text(command, "(cd");
    command_add(command, folder);
    buffer_append_text(command, " &&");
    command_add(command, whole);
    buffer_append_text(command, ") || [ $? -gt 128 ] ||");
    command_add(command, whole);
    buffer_append_text(command, "; ");
    free(whole);
    free(folder);
}

/* Returns as harness_link() does. */
static int add_test(const struct test_suite *suite, const char *source, struct buffer *command,
                    struct error *error)
{
    char *program = string_format(PROGRAMS_FOLDER "/tests/%s.test", source), *quick = "-O0";
    const struct harness_order order = {source, program, &(string_array){&quick, 1, 1},
                                        .is_test = true};
    int status = harness_link(suite->library, &order, error);

    if (status == 0)
        append_run(suite->build->root, source, program, command);
    free(program);
    return status;
}

int loose_tests_add(const struct test_suite *suite, const string_array *sources,
                    const struct steps *built, const watch_array *watches, struct buffer *command,
                    struct error *error)
{
    uint64_t end = clock_now() + suite->time_limit;
    uint32_t tried = 0, linked = 0;

    array_each(source, sources) {
        if (tried == MOST_LOOSE_TESTS || clock_now() > end || steps_find(built, *source) ||
            !is_worth_linking(suite, *source, watches))
            continue;

        int status = add_test(suite, *source, command, error);

        if (status < 0)
            return -1;
        tried++;
        linked += status == 0;
    }
    if (linked)
        notice(&suite->build->workshop->notices, "seeds come from %u test%s that the build ignores",
               linked, linked == 1 ? "" : "s");
    return 0;
}
