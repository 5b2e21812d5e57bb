/* gimlet-cc and gimlet-c++: GCC, with the plugin loaded and the runtime linked into programs. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/home.h"
#include "cli/say.h"
#include "cli/wrapper/archives.h"
#include "cli/wrapper/arguments.h"
#include "cli/wrapper/exports.h"
#include "cli/wrapper/managed.h"
#include "cli/wrapper/plugin.h"
#include "cli/wrapper/weak_main.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/build_log.h"
#include "common/formats/probe_record.h"

/* Each declares what it calls, under a name of its own, so that it needs no header in C or C++. */
#define AFL_CALL(type, name, parameters, arguments)                                                \
    "(__extension__({ _Pragma(\"GCC diagnostic push\") "                                           \
    "_Pragma(\"GCC diagnostic ignored \\\"-Wpragmas\\\"\") "                                       \
    "_Pragma(\"GCC diagnostic ignored \\\"-Wnested-externs\\\"\") "                                \
    "_Pragma(\"GCC diagnostic ignored \\\"-Wredundant-decls\\\"\") "                               \
    "extern " type " gimlet_" name "_(" parameters ") __asm__(\"__gimlet_" name "\"); "            \
    "_Pragma(\"GCC diagnostic pop\") gimlet_" name "_(" arguments "); }))"

static const char *const afl_macros[] = {
    "-D__AFL_COMPILER=1",
    "-D__AFL_HAVE_MANUAL_CONTROL=1",
    /* These only steer AFL's search. Gimlet counts all that runs. */
    "-D__AFL_COVERAGE()=extern int gimlet_afl_unused_",
    "-D__AFL_COVERAGE_START_OFF()=extern int gimlet_afl_unused_",
    "-D__AFL_COVERAGE_ON()=((void)0)",
    "-D__AFL_COVERAGE_OFF()=((void)0)",
    "-D__AFL_COVERAGE_DISCARD()=((void)0)",
    "-D__AFL_COVERAGE_SKIP()=((void)0)",
    "-D__AFL_FUZZ_INIT()=extern int gimlet_afl_unused_;",
    "-D__AFL_INIT()=" AFL_CALL("void", "afl_init", "void", ""),
    "-D__AFL_LOOP(n)=" AFL_CALL("int", "afl_loop", "unsigned", "n"),
    "-D__AFL_FUZZ_TESTCASE_BUF=" AFL_CALL("unsigned char *", "afl_buffer", "void", ""),
    "-D__AFL_FUZZ_TESTCASE_LEN=" AFL_CALL("__SIZE_TYPE__", "afl_length", "void", ""),
};

static void add(string_array *line, const char *argument)
{
    array_push(line, string_copy(argument));
}

static void add_for_compiling(string_array *line, const struct request *request, const char *plugin)
{
    /* First, since the user's -fplugin-arg-gimlet-* must follow it. */
    if (!request->loads_plugin)
        array_push(line, string_format("-fplugin=%s", plugin));
    /* Line tables change no code, and give a finding's stack its lines. */
    if (!request->sets_debug)
        add(line, "-g1");
    if (request->for_fuzzing)
        add(line, "-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION=1");
    for (size_t i = 0; i < COUNT_OF(afl_macros); i++)
        add(line, afl_macros[i]);
    add(line, "-idirafter");
    array_push(line, home_path("lib/gimlet/include"));
}

/* NULL if none is asked for. */
static const char *default_sanitizers(void)
{
    const char *list = getenv(SANITIZE_VARIABLE);

    return list && *list && strcmp(list, "none") != 0 ? list : NULL;
}

/* The sanitizers come first, so that the user's -fno-sanitize= still holds. */
static void add_users_arguments(string_array *line, const struct request *request)
{
    const char *sanitizers = default_sanitizers();

    /* ASan cannot be linked statically. */
    if (sanitizers && !request->sanitizes && !request->is_static) {
        array_push(line, string_format("-fsanitize=%s", sanitizers));
        add(line, "-g");
        /* Following variables through sanitized code takes a fifth of the time to compile it. */
        add(line, "-fno-var-tracking");
        /* No sanitizer sees an index within a vector's capacity, or an empty optional's value. */
        if (strstr(sanitizers, "undefined"))
            add(line, "-D_GLIBCXX_ASSERTIONS");
    }
    array_each(argument, &request->arguments)
        add(line, *argument);
    if (!sanitizers)
        return;
    add(line, "-fno-omit-frame-pointer");
    /* Gimlet sees a report either way, and an old one must not end every run. */
    add(line, "-fsanitize-recover=undefined");
}

/* -Xlinker, because a path may hold commas and an earlier -x would apply to a plain file name. */
static void add_archive(string_array *line, const char *relative)
{
    add(line, "-Xlinker");
    array_push(line, home_path(relative));
}

/* Tells the harness where gimlet is now. The source is in memory, so it leaves no file behind. */
static void add_program_path(string_array *line, const struct request *request)
{
    char *path = home_path("bin/gimlet");
    int fd = memfd_create("gimlet-path", 0);

    if (fd >= 0) {
        dprintf(fd, ".section .note.GNU-stack,\"\",@progbits\n.section .rodata\n"
                    ".globl __gimlet_program_path\n__gimlet_program_path:\n");
        for (size_t i = 0; i <= strlen(path); i++)
            dprintf(fd, ".byte %d\n", path[i]);
        archives_write(fd, &request->arguments);
        add(line, "-xassembler");
        array_push(line, string_format("/proc/self/fd/%d", fd));
    }
    free(path);
}

/* A build may name sanitizers for its harness alone, while its library has got the default ones. */
static void add_missing_runtimes(string_array *line, const struct request *request)
{
    const char *sanitizers = request->sanitizes ? default_sanitizers() : NULL;

    if (sanitizers && strstr(sanitizers, "address") &&
        inputs_mention(&request->arguments, "__asan_init"))
        add(line, "-fsanitize=address");
    if (sanitizers && strstr(sanitizers, "undefined") &&
        inputs_mention(&request->arguments, "__ubsan_handle_"))
        add(line, "-fsanitize=undefined");
}

static void add_for_linking(string_array *line, const struct request *request)
{
    add_missing_runtimes(line, request);
    if (request->wants_main) {
        /* The harness may lie in an archive that comes before the main() that calls it. */
        add(line, "-uLLVMFuzzerTestOneInput");
        add_archive(line, "lib/gimlet/libgimlet-main.a");
    }
    if (request->for_fuzzing)
        add_program_path(line, request);
    add(line, "-u__gimlet_register");
    add(line, "-Wl,--wrap=__libc_start_main");
    add(line, "-Wl,--export-dynamic-symbol=__gimlet_register");
    add_archive(line, "lib/gimlet/libgimlet-rt.a");
}

/* Returns the exit status, unless GCC takes this process over. */
static int run_compiler(string_array *line, const struct request *request, bool links_harness)
{
    array_push(line, NULL);

    int status = links_harness
                     ? link_past_weak_main(line, request->output ? request->output : "a.out")
                     : execvp(COMPILER, line->items);

    if (status >= 0)
        return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_TROUBLE;
    say("cannot run %s: %s", COMPILER, strerror(errno));
    return EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    const char *plugin_argument = getenv(PLUGIN_ARGUMENT_VARIABLE);
    struct request request;
    struct error error;
    string_array line = {0};

    say_init();
    argv = managed_arguments(argv + (argc > 0));

    char *plugin = plugin_for(COMPILER, &error);

    if (!plugin)
        return say_error(&error);
    request_read(&request, argv);

    bool links_program = request.has_input && !request.stops_early;

    if (links_program)
        exports_unhide(&request.arguments);
    add(&line, COMPILER);
    add_for_compiling(&line, &request, plugin);
    free(plugin);
    add_users_arguments(&line, &request);
    if (plugin_argument)
        array_push(&line, string_format("-fplugin-arg-gimlet-%s", plugin_argument));
    if (links_program)
        add_for_linking(&line, &request);

    int status = run_compiler(&line, &request, links_program && request.wants_main);

    string_array_free(&line);
    request_free(&request);
    return status;
}
