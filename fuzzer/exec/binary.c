#include "fuzzer/exec/binary.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"
#include "graph/elf_file.h"
#include "tracer/code/describe.h"

/* The loader, the C library and the compiler's own libraries. */
static const char *const left_out[] = {
    "ld-linux*",  "ld-musl*",       "ld-[0-9]*",        "libc.so*",      "libc-[0-9]*",
    "libm.so*",   "libm-[0-9]*",    "libmvec[.-]*",     "libdl[.-]*",    "libpthread[.-]*",
    "librt[.-]*", "libresolv[.-]*", "libnss_*",         "libgcc_s[.-]*", "libstdc++.so*",
    "libc++.so*", "libc++abi.so*",  "lib[altu]san.so*", "libubsan.so*",
};

static char *tracer_path(void)
{
    char *self = path_absolute("/proc/self/exe"), *folder = path_parent(self);
    char *path = path_join(folder, "../lib/gimlet/gimlet-tracer");

    free(self);
    free(folder);
    return path;
}

void binary_tracer_command(const struct target *target, string_array *words)
{
    array_push(words, tracer_path());
    array_push(words, string_copy(target->trace == TRACE_PT ? "pt" : "traps"));
    array_push(words, string_copy(target->path));
}

static int read_module(struct program *program, const struct elf_file *file, struct module *module,
                       struct error *error)
{
    struct listing listing;
    int status = 0;

    if (listing_read(&listing, file->elf, error) < 0)
        return error_set(error, "%s %s\nInstall or build it again.", module->path, error->message);
    if (listing.slot_count > COUNTER_LIMIT - module->slots.first ||
        program->modules.count == MODULE_LIMIT) {
        status = error_set(error,
                           "%s takes the program past the limit of %d edges in %d modules\n"
                           "Choose fewer modules with --module.",
                           module->path, COUNTER_LIMIT, MODULE_LIMIT);
    } else {
        module->is_plain = true;
        module->slots.count = listing.slot_count;
        describe_listing(program, &listing, module);
        array_each(segment, &listing.layout.segments)
            program->identity = hash_combine(program->identity,
                                             hash_bytes(segment->bytes.data, segment->bytes.size));
    }
    listing_free(&listing);
    return status;
}

/* "libz" and "libz.so.1" both name libz.so.1.2.13. */
static bool matches(const char *pattern, const char *path)
{
    const char *name = strchr(pattern, '/') ? path : path_base(path);
    char *longer = string_format("%s.*", pattern);
    char *resolved = strchr(pattern, '/') ? path_absolute(pattern) : NULL;
    bool found = fnmatch(pattern, name, 0) == 0 || fnmatch(longer, name, 0) == 0 ||
                 (resolved && strcmp(resolved, path) == 0);

    free(longer);
    free(resolved);
    return found;
}

static bool is_chosen(const struct target *target, const char *path)
{
    array_each(pattern, &target->options.modules)
        if (matches(*pattern, path))
            return true;
    for (size_t i = 0; i < COUNT_OF(left_out); i++)
        if (fnmatch(left_out[i], path_base(path), 0) == 0)
            return false;
    return !target->options.modules.count;
}

int binary_add_module(struct target *target, const char *path, struct error *error)
{
    struct elf_file file;
    struct error ignored;

    /* The tracer lists the files that are left out again after every request. */
    if (!table_add(&target->files_considered, hash_text(path)) || !is_chosen(target, path))
        return 0;
    /* Code can be mapped from a file that is no library, as a compiler's cache is. */
    if (elf_file_open(&file, path, &ignored) < 0)
        return 0;
    elf_file_close(&file);
    return program_read_module(&target->program, path, read_module, error);
}

static bool matches_a_module(const struct program *program, const char *pattern)
{
    array_each(module, &program->modules)
        if (matches(pattern, module->path))
            return true;
    return false;
}

int binary_explain_modules(const struct target *target, struct error *error)
{
    const struct program *program = &target->program;
    struct buffer names = {0};

    array_each(module, &program->modules)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", path_base(module->path));
    if (names.size)
        notice(&target->options.notices, "covering %s; --module chooses others",
               buffer_text(&names));
    array_each(pattern, &target->options.modules)
        if (!matches_a_module(program, *pattern))
            notice(&target->options.notices,
                   "--module %s matches nothing that %s loads as it starts", *pattern,
                   target->options.argv[0]);
    buffer_free(&names);
    if (program->edge_count)
        return 0;
    return error_set(error, "there is no code to cover in %s\n%s", target->options.argv[0],
                     target->options.modules.count
                         ? "Name the program or a library that ldd lists with --module."
                         : "If it is packed or encrypted, unpack it first.");
}

static int check_executable(const struct target *target, struct error *error)
{
    const char *name = target->options.argv[0];
    struct elf_file file;
    struct layout layout;

    if (elf_file_open(&file, target->path, error) < 0)
        return -1;

    int status = layout_read_segments(&layout, file.elf, error);

    if (status < 0)
        error_format(error, "%s %s\nInstall or build it again.", name, error->message);
    else if (!layout.entry || !layout_code(&layout, layout.entry).size)
        status =
            error_set(error, "%s is a library, not a program\nName a program that loads it.", name);
    layout_free(&layout);
    elf_file_close(&file);
    return status;
}

static int check_tools(const struct target *target, const char *tracer, struct error *error)
{
    if (!x86_can_decode())
        return error_set(error,
                         "cannot trace %s: this Gimlet was built without Zydis\nBuild the program "
                         "with gimlet-cc, or install libzydis-dev and build Gimlet again.",
                         target->options.argv[0]);
    if (access(tracer, X_OK) < 0)
        return error_set(error, "%s is missing\nBuild or install Gimlet again.", tracer);
    return 0;
}

/* The self-test runs in the tracer, so that a kernel that mishandles it cannot take the fuzzer. */
static int test_pt(const char *tracer, struct error *error)
{
    char *argv[] = {(char *)tracer, "test-pt", NULL};
    struct buffer said = {0};
    int status = subprocess_capture((struct subprocess){.argv = argv}, &said);

    if (status < 0)
        error_format_errno(error, "its self-test cannot be started");
    else
        error_format(error, "%s", said.size ? buffer_text(&said) : "its self-test failed");
    buffer_free(&said);
    return status ? -1 : 0;
}

static int choose_trace(struct target *target, const char *tracer, struct error *error)
{
    const struct target_options *options = &target->options;
    struct error why_not;
    bool has_pt = options->trace != TRACE_TRAPS && test_pt(tracer, &why_not) == 0;

    if (options->trace == TRACE_PT && !has_pt)
        return error_set(error, "cannot use Intel PT: %s\nLeave out --trace pt to use traps.",
                         why_not.message);
    target->trace = has_pt ? TRACE_PT : TRACE_TRAPS;
    if (options->trace != TRACE_AUTO)
        notice(&options->notices, "coverage comes from %s, as --trace asks",
               has_pt ? "Intel PT" : "traps");
    else
        notice(&options->notices,
               "%s is not instrumented, so coverage comes from %s%s%s\n"
               "If you have its source, a build with gimlet-cc will fuzz much faster and better.",
               options->argv[0], has_pt ? "Intel PT" : "traps",
               has_pt ? "" : "; no Intel PT: ", has_pt ? "" : why_not.message);
    return 0;
}

int binary_prepare(struct target *target, struct error *error)
{
    char *tracer = tracer_path(), *path = path_absolute(target->path);
    bool failed = check_executable(target, error) < 0 || check_tools(target, tracer, error) < 0 ||
                  choose_trace(target, tracer, error) < 0 ||
                  binary_add_module(target, path, error) < 0;

    free(tracer);
    free(path);
    return failed ? -1 : 0;
}
