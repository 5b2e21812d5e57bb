#include "cli/wrapper/plugin.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/home.h"
#include "common/file.h"
#include "common/rebuild.h"
#include "common/text.h"

enum {
    VERSION_SIZE = 32
};

/* Returns an errno value. */
static int start_asking(const char *compiler, int answer, pid_t *child)
{
    char *argv[] = {(char *)compiler, "-dumpfullversion", NULL};
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, answer, STDOUT_FILENO);

    int code = posix_spawnp(child, compiler, &actions, NULL, argv, environ);

    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static int ask_version(const char *compiler, char version[VERSION_SIZE], struct error *error)
{
    int ends[2];
    pid_t child;

    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(error, "cannot make a pipe");

    int code = start_asking(compiler, ends[1], &child);

    close(ends[1]);

    ssize_t size = read(ends[0], version, VERSION_SIZE - 1);

    close(ends[0]);
    if (code)
        return error_set(error,
                         "cannot run %s, the compiler that Gimlet was built for: %s\n"
                         "Install it, or build Gimlet again.",
                         compiler, strerror(code));
    waitpid(child, NULL, 0);
    version[MAX(size, 0)] = '\0';
    version[strspn(version, "0123456789.")] = '\0';
    if (!*version)
        return error_set(error, "%s does not give a version as GCC does\nPut GCC first on PATH.",
                         compiler);
    return 0;
}

static void explain_absence(const char *compiler, const char *version, struct error *error)
{
    char *home = home_path(""), *folder = home_path("lib/gimlet");
    char *advice = rebuild_advice(home, compiler);
    string_array names = {0};
    struct buffer majors = {0};

    folder_list(folder, &names, error);
    array_each(name, &names) {
        char *plugin = string_format("%s/%s/gimlet.so", folder, *name);

        if (text_starts_with(*name, "gcc-") && file_exists(plugin))
            buffer_printf(&majors, "%s%s", majors.size ? " and " : "", *name + strlen("gcc-"));
        free(plugin);
    }
    if (majors.size)
        error_format(error, "the version of %s is %s, but the plugin was built for GCC %s\n%s",
                     compiler, version, buffer_text(&majors), advice);
    else
        error_format(error, "the plugin is missing from %s\n%s", folder, advice);
    buffer_free(&majors);
    string_array_free(&names);
    free(advice);
    free(folder);
    free(home);
}

char *plugin_for(const char *compiler, struct error *error)
{
    char version[VERSION_SIZE];

    if (ask_version(compiler, version, error) < 0)
        return NULL;

    char *name =
        string_format("lib/gimlet/gcc-%.*s/gimlet.so", (int)strcspn(version, "."), version);
    char *path = home_path(name);

    free(name);
    if (file_exists(path))
        return path;
    explain_absence(compiler, version, error);
    free(path);
    return NULL;
}
