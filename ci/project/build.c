#include "ci/project/build.h"

#include <errno.h>
#include <fcntl.h>

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"
#include "common/formats/probe_record.h"

enum {
    LINES_QUOTED = 12,
    BYTES_QUOTED = 2000,
};

/* Git's own are set in its hooks, and would lead a build in the base to the user's repository. */
static bool is_replaced(const char *variable)
{
    static const char *const names[] = {
        "CC=", "CXX=", "PATH=", "PWD=", "GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE="};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_starts_with(variable, names[i]))
            return true;
    return false;
}

static void make_environment(const struct builder *builder, const char *root,
                             string_array *variables)
{
    /* Builds split $CC into words, so a folder with a space in its name is left to PATH. */
    char *folder = strpbrk(builder->tools, " \t\n'\"$") ? string_copy("")
                                                        : string_format("%s/", builder->tools);
    const char *search = getenv("PATH");

    for (char **variable = environ; *variable; variable++)
        if (!is_replaced(*variable))
            array_push(variables, string_copy(*variable));
    array_push(variables, string_format("CC=%sgimlet-cc", folder));
    array_push(variables, string_format("CXX=%sgimlet-c++", folder));
    array_push(variables,
               string_format("PATH=%s:%s", search ? search : "/usr/bin:/bin", builder->tools));
    array_push(variables, string_format("PWD=%s", root));
    if (builder->plugin_argument) {
        array_push(variables,
                   string_format(PLUGIN_ARGUMENT_VARIABLE "=%s", builder->plugin_argument));
        /* A cache sees neither that variable nor the content of a file that it names. */
        array_push(variables, string_copy("CCACHE_DISABLE=1"));
    }
    array_push(variables, NULL);
    free(folder);
}

static void quote_end(int log, struct buffer *out)
{
    uint8_t end[BYTES_QUOTED];
    off_t size = lseek(log, 0, SEEK_END);
    ssize_t got = pread(log, end, sizeof end, MAX(size - BYTES_QUOTED, 0));
    struct bytes rest = {end, (size_t)MAX(got, 0)}, line;
    uint32_t left = 0;

    for (struct bytes counted = rest; text_next_line(&counted, &line);)
        left++;
    for (; text_next_line(&rest, &line); left--)
        if (left <= LINES_QUOTED)
            buffer_printf(out, "\n| %.*s", (int)line.size, line.data);
}

static int describe_failure(int wait_status, int fd, const char *log, struct error *error)
{
    struct buffer end = {0};

    quote_end(fd, &end);
    error_format(error, "the build command %s %d; its output is in %s%s",
                 WIFEXITED(wait_status) ? "failed with status" : "was ended by signal",
                 WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : WTERMSIG(wait_status), log,
                 buffer_text(&end));
    buffer_free(&end);
    return -1;
}

static bool keep_waiting(void *context)
{
    const struct builder *builder = context;

    return !builder->interrupted || !*builder->interrupted;
}

int build_run(const struct builder *builder, const char *root, const char *log, struct error *error)
{
    char *argv[] = {"/bin/sh", "-c", (char *)builder->command, NULL};
    int fd = open(log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
    string_array variables = {0};

    if (fd < 0)
        return error_errno(error, "cannot write %s", log);
    make_environment(builder, root, &variables);

    int status = subprocess_run(
        &(struct subprocess){argv, variables.items, root, fd, true, keep_waiting, (void *)builder});

    if (status < 0)
        error_format_errno(error, "cannot start the build command in %s", root);
    else if (status)
        status = describe_failure(status, fd, log, error);
    string_array_free(&variables);
    close(fd);
    return status;
}
