#include "ci/project/build/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/build_log.h"
#include "common/formats/probe_record.h"

/* As OSS-Fuzz builds: quick to compile, and with assertions. */
#define USUAL_FLAGS "-O1"
#define FUZZING_MODE " -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION"

void build_free(struct build *build)
{
    steps_free(&build->steps);
    recipes_free(&build->recipes);
    free(build->folder);
    free(build->root);
    free(build->log);
}

static void add_copy_settings(const struct build *build, string_array *variables)
{
    static const char *const settings[] = {"MAKEFLAGS", "MAKELEVEL",
                                           "CMAKE_POLICY_VERSION_MINIMUM=3.5",
                                           "LIB_FUZZING_ENGINE=-fsanitize=fuzzer",
                                           /* The compiler's messages are read. */
                                           "LC_MESSAGES=C", "LANGUAGE=C"};
    static const char *const flag_names[] = {"CFLAGS", "CXXFLAGS"};

    for (size_t i = 0; i < COUNT_OF(settings); i++)
        array_push(variables, string_copy(settings[i]));
    for (size_t i = 0; i < COUNT_OF(flag_names); i++)
        array_push(variables,
                   string_format("%s=%s%s", flag_names[i],
                                 getenv(flag_names[i]) ? getenv(flag_names[i]) : USUAL_FLAGS,
                                 build->has_harnesses ? FUZZING_MODE : ""));
    /* The copy lies in the user's repository, which the build must neither read nor change. */
    array_push(variables, string_format("GIT_CEILING_DIRECTORIES=%s", build->folder));
    array_push(variables, string_format(BUILD_ALIASES_VARIABLE "=%s/aliases", build->folder));
}

void build_environment(const struct build *build, string_array *variables)
{
    /* Git's own are set in its hooks, and would lead a build to the user's repository. */
    static const char *const unset[] = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE",
                                        BUILD_LOG_VARIABLE, SANITIZE_VARIABLE};
    const char *tools = build->workshop->tools, *asan = getenv("ASAN_OPTIONS");
    const char *search = getenv("PATH") ? getenv("PATH") : "/usr/bin:/bin";
    /* Builds split $CC into words, so a folder with a space in its name is left to PATH. */
    char *folder = strpbrk(tools, " \t\n'\"$") ? string_copy("") : string_format("%s/", tools);

    for (size_t i = 0; i < COUNT_OF(unset); i++)
        array_push(variables, string_copy(unset[i]));
    array_push(variables, string_format("CC=%sgimlet-cc", folder));
    array_push(variables, string_format("CXX=%sgimlet-c++", folder));
    array_push(variables, build->is_kept
                              ? string_format("PATH=%s/aliases:%s:%s", build->folder, search, tools)
                              : string_format("PATH=%s:%s", search, tools));
    array_push(variables, string_format(BUILD_ROOT_VARIABLE "=%s", build->root));
    /* Tools that a build makes and runs seldom free their memory. */
    array_push(variables, string_format("ASAN_OPTIONS=detect_leaks=0:%s", asan ? asan : ""));
    if (build->sanitizers)
        array_push(variables, string_format(SANITIZE_VARIABLE "=%s", build->sanitizers));
    if (build->plugin_argument)
        array_push(variables,
                   string_format(PLUGIN_ARGUMENT_VARIABLE "=%s", build->plugin_argument));
    /* A cache in front of the wrappers sees none of these variables. */
    array_push(variables, string_copy("CCACHE_DISABLE=1"));
    if (build->is_kept)
        add_copy_settings(build, variables);
    free(folder);
}

void build_read_steps(struct build *build)
{
    char *log = path_join(build->folder, STEPS_FILE);

    steps_read(&build->steps, log, build->root);
    free(log);
}

int build_command(const struct build *build, const char *command, const string_array *variables,
                  struct error *error)
{
    const struct job job = {build->workshop, command,    build->root,
                            variables,       build->log, .activity = build->activity};
    struct buffer quote = {0};

    unlink(build->log);

    int status = job_run(&job, error);

    if (status > 0) {
        log_quote(build->log, &quote);
        error_format(error, "%s %s; its output is in %s%s",
                     build->recipe ? recipe_name(build->recipe) : "the build command",
                     error->message, build->log, buffer_text(&quote));
    }
    buffer_free(&quote);
    return status;
}

int build_step(struct build *build, const char *command, struct error *error)
{
    string_array variables = {0};

    build_environment(build, &variables);
    array_push(&variables, string_format(BUILD_LOG_VARIABLE "=%s/" STEPS_FILE, build->folder));

    int status = build_command(build, command, &variables, error);

    build_read_steps(build);
    string_array_free(&variables);
    return status;
}

static bool starts_with_any(const char *line, const string_array *files)
{
    char *path = memory_copy(line, strcspn(line, ":"));
    bool is_among = false;

    array_each(file, files)
        is_among |= strcmp(path_base(path), path_base(*file)) == 0;
    free(path);
    return is_among;
}

/* GCC's commonest syntax error lists asm among the words that it expected. */
static bool may_be_recipes_fault(const char *line)
{
    return path_fits(line, "*-Werror* *sanitiz* *asm* *#error*") &&
           !path_fits(line, "*expected*asm*__attribute__*");
}

bool build_has_compile_error(const struct build *build, const string_array *files)
{
    struct buffer log = {0};
    struct bytes line;
    bool has_error = false;

    log_read(build->log, &log);
    for (struct bytes rest = buffer_bytes(&log); !has_error && text_next_line(&rest, &line);) {
        char *text = memory_copy(line.data, line.size);

        /* A missing header, or a sanitizer's side effect, may be the recipe's fault. */
        has_error = files ? strstr(text, ": error: ") && starts_with_any(text, files) &&
                                !may_be_recipes_fault(text)
                          : strstr(text, " error: ") || strstr(text, "Sanitizer");
        free(text);
    }
    buffer_free(&log);
    return has_error;
}

/* By a frame such as "#2 0x4011 in main tests/t.c:4", or by "make: *** [Makefile:7: check]". */
static bool names_test(const char *line, const char *root)
{
    const char *frame = strstr(line, " in main "), *rule = strstr(line, "*** [");
    const char *start = frame ? frame + strlen(" in main ") : rule ? strstr(rule, ": ") : NULL;

    if (!start)
        return false;
    start += strspn(start, ": ");
    start = path_below(start, root) ? path_below(start, root) : start;

    char *name = memory_copy(start, strcspn(start, ":]"));
    bool is_test =
        path_is_auxiliary(name) || (rule && path_fits(name, "check check[-_]* *[-_]test*"));

    free(name);
    return is_test;
}

bool build_fails_in_test(const struct build *build)
{
    struct buffer log = {0};
    struct bytes line;
    bool has_error = false, has_report = false, has_test = false;

    log_read(build->log, &log);
    for (struct bytes rest = buffer_bytes(&log); text_next_line(&rest, &line);) {
        char *text = memory_copy(line.data, line.size);

        has_error |= strstr(text, " error: ") && !strstr(text, " runtime error: ");
        has_report |= strstr(text, "Sanitizer") || strstr(text, " runtime error: ");
        has_test |= has_report && names_test(text, build->root);
        free(text);
    }
    buffer_free(&log);
    return has_test && !has_error;
}

int build_check_reports(const struct build *build, struct bytes log, const string_array *edited,
                        struct error *error)
{
    int status = 0;

    for (struct bytes line; status == 0 && text_next_line(&log, &line);) {
        char *text = memory_copy(line.data, line.size);
        const char *frame = text + strspn(text, " ");

        if (path_fits(frame, "#[0-9]*0x*in*:[0-9]*") && strchr(frame, ' ') &&
            starts_with_any(strrchr(frame, ' ') + 1, edited))
            status = error_set(error,
                               "a sanitizer stopped a program that the build runs, in a file that "
                               "changed; its report is in %s\n| %s\nMend that, or let the build "
                               "leave the program out. --sanitize none would hide it.",
                               build->log, frame);
        free(text);
    }
    return status;
}

static int check_own_reports(const struct build *build, const string_array *edited,
                             struct error *error)
{
    struct buffer log = {0};

    log_read(build->log, &log);

    int status = build_check_reports(build, buffer_bytes(&log), edited, error);

    buffer_free(&log);
    return status;
}

int build_in_place(struct build *build, const string_array *edited, struct error *error)
{
    remove_below(build->folder, STEPS_FILE);

    int status =
        folder_create(build->folder, error) < 0 ? -1 : build_step(build, build->given, error);

    if (status <= 0 || !build->sanitizers || build->must_sanitize ||
        build_has_compile_error(build, edited) || check_own_reports(build, edited, error) < 0)
        return status ? -1 : 0;
    notice(&build->workshop->notices,
           "the build fails with -fsanitize=%s added, so it is run as given", build->sanitizers);
    build->sanitizers = NULL;
    /* Objects of the first try would not link without the sanitizers. */
    array_each(compilation, &build->steps.compilations)
        if (*compilation->output != '/')
            remove_below(build->root, compilation->output);
    return build_step(build, build->given, error) ? -1 : 0;
}
