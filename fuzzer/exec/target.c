#include "fuzzer/exec/target.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/binary.h"
#include "fuzzer/exec/command_line.h"
#include "fuzzer/exec/environment.h"
#include "graph/elf_file.h"

static int check_runtime(struct target *target, const struct elf_file *file, bool has_counters,
                         struct error *error)
{
    const char *name = target->options.argv[0];
    struct elf_section runtime;
    uint32_t version = 0;

    if (!elf_file_find_section(file, RUNTIME_SECTION, &runtime))
        return has_counters
                   ? error_set(error,
                               "%s is instrumented, but was linked without Gimlet's runtime\n"
                               "Link it with gimlet-cc, or add $(pkg-config --libs gimlet).",
                               name)
                   : error_set(error,
                               "%s is not instrumented\nBuild it with gimlet-cc or gimlet-c++.",
                               name);
    if (runtime.bytes.size >= sizeof version)
        memcpy(&version, runtime.bytes.data, sizeof version);
    target->has_other_runtime = version != PROTOCOL_VERSION;
    if (target->has_other_runtime && !(target->options.only_reads && has_counters))
        return error_set(error, "%s was linked with another version of Gimlet\nLink it again.",
                         name);
    return 0;
}

static bool wants_tracer(const struct target *target)
{
    return target->options.trace == TRACE_PT || target->options.trace == TRACE_TRAPS;
}

/* Its counters may all be in libraries, which report themselves when it starts. */
static int read_executable(struct target *target, struct error *error)
{
    struct elf_section counters, runtime;
    struct elf_file file;

    if (elf_file_open(&file, target->path, error) < 0)
        return error_set(error, "%s\nName a whole x86-64 program after --.", error->message);

    bool has_counters = elf_file_find_section(&file, COUNTER_SECTION, &counters);
    bool is_plain = !has_counters && !elf_file_find_section(&file, RUNTIME_SECTION, &runtime);
    int status = check_runtime(target, &file, has_counters, error);

    elf_file_close(&file);
    if (wants_tracer(target) || (is_plain && target->options.trace == TRACE_AUTO))
        return binary_prepare(target, error);
    if (status < 0 || !has_counters)
        return status;
    return program_add_module(&target->program, target->path, error);
}

/* A script, such as libtool's wrapper, may end by starting an instrumented program. */
static bool is_script(const char *path)
{
    struct buffer start = {0};
    struct error ignored;
    bool script = file_read_start(path, 2, &start, &ignored) == 0 &&
                  text_starts_with(buffer_text(&start), "#!");

    buffer_free(&start);
    return script;
}

static int find_program(struct target *target, struct error *error)
{
    const char *name = target->options.argv[0];

    target->path = path_find_program(name);
    if (!target->path && file_exists(name))
        return error_set(error, "%s is not on PATH\nFor the one in this folder, write ./%s.", name,
                         name);
    if (!target->path)
        return error_set(
            error, "cannot find the program %s: no such file\nCheck the path after --.", name);
    if (folder_exists(target->path) || access(target->path, X_OK) < 0)
        return error_set(error, "%s is not an executable file\nCheck the path after --.", name);
    if (!is_script(target->path))
        return read_executable(target, error);
    if (wants_tracer(target))
        return error_set(error, "%s is a script\nName the program that it runs instead.", name);
    return 0;
}

struct target *target_open(const struct target_options *options, struct error *error)
{
    struct target *target = memory_zeroed(1, sizeof *target);

    target->options = *options;
    target->input_in_file = command_line_names_input(options->argv);
    if (command_line_add_suffix(options->argv, options->suffix, &target->argv, error) < 0 ||
        find_program(target, error) < 0) {
        target_close(target);
        return NULL;
    }
    target->options.argv = target->argv.items;
    environment_explain(&options->notices);
    if (environment_declines_leaks()) {
        notice(&options->notices, "leaks will not be reported, as detect_leaks=0 asks");
        target->options.ignore_leaks = true;
    }
    return target;
}

void target_close(struct target *target)
{
    if (!target)
        return;

    program_free(&target->program);
    table_free(&target->files_considered);
    string_array_free(&target->argv);
    free(target->path);
    free(target);
}

int target_add_module(struct target *target, const char *path, struct error *error)
{
    return target->trace == TRACE_PLUGIN ? program_add_module(&target->program, path, error)
                                         : binary_add_module(target, path, error);
}

bool target_checks_leaks(const struct target *target)
{
    /* An AFL loop is not expected to free what it allocates. */
    return target->handshake.has_leak_checker && target->handshake.style != STYLE_LOOP &&
           !target->options.ignore_leaks;
}
