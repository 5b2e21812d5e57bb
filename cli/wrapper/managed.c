#include "cli/wrapper/managed.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/build_log.h"

/* Otherwise the wrapper would find itself when it looks for GCC. */
static void leave_out_of_path(const char *folder)
{
    struct buffer kept = {0};

    for (const char *at = getenv("PATH"), *end; at && *at; at = *end ? end + 1 : end) {
        end = strchrnul(at, ':');
        if ((size_t)(end - at) != strlen(folder) || !text_starts_with(at, folder))
            buffer_printf(&kept, "%s%.*s", kept.size ? ":" : "", (int)(end - at), at);
    }
    setenv("PATH", buffer_text(&kept), true);
    buffer_free(&kept);
}

/* Whether a build system is finding out what the compiler and the libraries can do. */
static bool is_configuring(const char *here, char **argv)
{
    bool is_trial = strstr(here, "/CMakeFiles/") || strstr(here, "/meson-private");

    for (; *argv; argv++)
        is_trial |=
            text_starts_with(path_base(*argv), "conftest") || strstr(*argv, "/meson-private/");
    return is_trial;
}

static void log_run(const char *log, const char *here, char **argv)
{
    int fd = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    struct buffer record = {0};

    /* A lost record costs a second compilation, which is no reason to fail the first. */
    build_log_write(here, argv, &record);
    if (fd >= 0 && write(fd, record.data, record.size) >= 0)
        close(fd);
    buffer_free(&record);
}

/* The way from one folder of the tree to a path in it. */
static char *path_from(const char *here, const char *path)
{
    char *common = string_copy(here);
    struct buffer way = {0};

    for (; !path_below(path, common) && strcmp(path, common) != 0; *strrchr(common, '/') = '\0')
        buffer_append_text(&way, "../");

    const char *rest = path_below(path, common);

    buffer_append_text(&way, rest && *rest ? rest : ".");
    free(common);
    return (char *)way.data;
}

static bool is_within(const char *path, const char *root)
{
    return path_below(path, root) || strcmp(path, root) == 0;
}

static bool is_shared_library(const char *path)
{
    return text_ends_with(path, ".so") || strstr(path_base(path), ".so.");
}

/* __FILE__ and the sanitizers' tables hold these paths, and must not tell the head from the base.
 */
static char *make_relative(const char *argument, const char *here, const char *root)
{
    const char *option = text_starts_with(argument, "-I") ? "-I" : "";
    const char *path = argument + strlen(option);

    if (!is_within(here, root) || !is_within(path, root) || !file_exists(path) ||
        is_shared_library(path))
        return string_copy(argument);

    char *way = path_from(here, path), *relative = string_format("%s%s", option, way);

    free(way);
    return relative;
}

/* Sanitizers bring new warnings, link-time optimisation hides symbols, and stripping drops them. */
static bool is_a_hindrance(const char *argument)
{
    return text_starts_with(argument, "-Werror") || text_starts_with(argument, "-flto") ||
           strcmp(argument, "-pedantic-errors") == 0 || strcmp(argument, "-s") == 0;
}

/* ASan cannot be linked so, and one such program would cost the whole build its sanitizers. */
static bool bars_sanitizers(const char *argument)
{
    return getenv(SANITIZE_VARIABLE) &&
           (strcmp(argument, "-static") == 0 || strcmp(argument, "--static") == 0 ||
            strcmp(argument, "-static-pie") == 0);
}

/* A program that is not installed must load the tree's library, and not the system's copy. */
static void add_run_path(string_array *arguments, const char *argument, const char *root)
{
    bool is_folder = text_starts_with(argument, "-L") && argument[2];

    if (!is_folder && (*argument == '-' || !is_shared_library(argument)))
        return;

    char *named = is_folder ? string_copy(argument + 2) : path_parent(argument);
    char *folder = path_absolute(named);

    if (is_within(folder, root) && (is_folder || file_exists(argument))) {
        array_push(arguments, string_copy("-Xlinker"));
        array_push(arguments, string_format("-rpath=%s", folder));
    }
    free(folder);
    free(named);
}

static bool takes_a_value(const char *argument)
{
    return strcmp(argument, "-o") == 0 || text_starts_with(argument, "-X") ||
           strcmp(argument, "-MF") == 0 || strcmp(argument, "-MT") == 0 ||
           strcmp(argument, "-MQ") == 0;
}

static char **rewrite(char **argv, const char *here, const char *root, bool owns_tree)
{
    static string_array arguments;

    for (; *argv; argv++) {
        if (takes_a_value(*argv) && argv[1]) {
            array_push(&arguments, *argv++);
            array_push(&arguments, *argv);
        } else if (!owns_tree || !(is_a_hindrance(*argv) || bars_sanitizers(*argv))) {
            array_push(&arguments, make_relative(*argv, here, root));
            if (owns_tree)
                add_run_path(&arguments, *argv, root);
        }
    }
    array_push(&arguments, NULL);
    return arguments.items;
}

char **managed_arguments(char **argv)
{
    const char *root = getenv(BUILD_ROOT_VARIABLE), *log = getenv(BUILD_LOG_VARIABLE);
    const char *aliases = getenv(BUILD_ALIASES_VARIABLE);

    if (!root)
        return argv;

    char *here = path_absolute(".");

    if (aliases)
        leave_out_of_path(aliases);
    if (is_configuring(here, argv)) {
        /* ASan's library defines functions that libc lacks, and so would falsify the answers. */
        unsetenv(SANITIZE_VARIABLE);
    } else {
        if (log)
            log_run(log, here, argv);
        argv = rewrite(argv, here, root, aliases);
    }
    free(here);
    return argv;
}
