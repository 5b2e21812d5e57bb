#include "verdict/build.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/file.h"
#include "common/probe_record.h"
#include "common/text.h"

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

/* In a process group of its own, so that all of it can be stopped. */
static int start(const struct builder *builder, const char *root, int log, pid_t *child)
{
    char *argv[] = {"sh", "-c", (char *)builder->command, NULL};
    string_array variables = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;

    make_environment(builder, root, &variables);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_addchdir_np(&actions, root);

    int code = posix_spawn(child, "/bin/sh", &actions, &attributes, argv, variables.items);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    string_array_free(&variables);
    errno = code;
    return code ? -1 : 0;
}

/* It polls, since a signal can come between a look at the flag and a call that blocks. */
static int await(const struct builder *builder, pid_t child)
{
    const struct timespec pause = clock_timespec(5 * MILLISECOND);
    const uint32_t pauses_of_grace = 400;
    uint32_t interrupted_for = 0;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        if (builder->interrupted && *builder->interrupted &&
            interrupted_for++ % pauses_of_grace == 0)
            kill(-child, interrupted_for == 1 ? SIGTERM : SIGKILL);
        nanosleep(&pause, NULL);
    }
    return status;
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

int build_run(const struct builder *builder, const char *root, const char *log, struct error *error)
{
    int fd = open(log, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666), status = 0;
    pid_t child;

    if (fd < 0)
        return error_errno(error, "cannot write %s", log);
    if (start(builder, root, fd, &child) < 0) {
        status = error_errno(error, "cannot start the build command in %s", root);
    } else {
        int wait_status = await(builder, child);

        if (wait_status)
            status = describe_failure(wait_status, fd, log, error);
    }
    close(fd);
    return status;
}
