#include "harness/workshop.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"
#include "harness/guard.h"

enum {
    FILE_LIMIT = 1 << 28,
    QUOTED_LINES = 8,
};

static void add(string_array *words, const char *word)
{
    array_push(words, string_copy(word));
}

static void add_all(string_array *words, const string_array *more)
{
    array_each(word, more)
        add(words, *word);
}

static int refuse_quoting(const struct workshop *workshop, const char *failure, struct error *error)
{
    struct bytes rest = buffer_bytes(&workshop->said), line;
    struct buffer quote = {0};

    for (unsigned left = QUOTED_LINES; left && text_next_line(&rest, &line); left--)
        buffer_printf(&quote, "\n  %.*s", (int)MIN(line.size, 300U), line.data);
    error_format(error, "%s%s", failure, buffer_text(&quote));
    buffer_free(&quote);
    return -1;
}

/* Takes over the words. */
static int run(struct workshop *workshop, string_array *words, const char *failure,
               struct error *error)
{
    array_push(words, NULL);
    buffer_clear(&workshop->said);

    int status = subprocess_capture((struct subprocess){.argv = words->items,
                                                        .directory = workshop->folder,
                                                        .merges_errors = true},
                                    &workshop->said);

    if (status < 0)
        error_format_errno(error, "cannot run %s", words->items[0]);
    else if (status)
        refuse_quoting(workshop, failure, error);
    string_array_free(words);
    return status ? -1 : 0;
}

static bool is_shared(const char *path)
{
    return text_ends_with(path, ".so") || strstr(path_base(path), ".so.");
}

static int read_symbols(struct workshop *workshop, const char *path, struct error *error)
{
    string_array words = {0};
    char *failure = string_format("%s is not a library\nName an archive, a shared library or an "
                                  "object after --. nm said:",
                                  path);

    add(&words, "nm");
    add(&words, "--portability");
    add(&words, is_shared(path) ? "--dynamic" : "--extern-only");
    add(&words, path);

    int status = run(workshop, &words, failure, error);
    struct bytes rest = buffer_bytes(&workshop->said), line;

    while (status == 0 && text_next_line(&rest, &line)) {
        const uint8_t *space = memchr(line.data, ' ', line.size);

        if (space && line.data[line.size - 1] != ':')
            intern_bytes(strchr("Uwv", space[1]) ? &workshop->undefined : &workshop->defined,
                         line.data, strcspn((const char *)line.data, " @"));
    }
    free(failure);
    return status;
}

static int add_library(struct workshop *workshop, const char *word, struct error *error)
{
    if (text_starts_with(word, "-L") && word[2]) {
        char *folder = path_absolute(word + 2);

        array_push(&workshop->link_flags, string_format("-L%s", folder));
        free(folder);
        return 0;
    }
    if (word[0] == '-') {
        add(&workshop->link_flags, word);
        return 0;
    }
    if (!file_exists(word))
        return error_set(error, "cannot find the library %s\nCheck the path after --.", word);

    char *path = path_absolute(word);

    array_push(&workshop->link_flags, path);
    if (is_shared(path)) {
        char *folder = path_parent(path);

        add(&workshop->link_flags, "-Xlinker");
        array_push(&workshop->link_flags, string_format("-rpath=%s", folder));
        free(folder);
    }
    return read_symbols(workshop, path, error);
}

static bool needs(const struct workshop *workshop, const char *prefix)
{
    array_each(symbol, &workshop->undefined.strings)
        if (text_starts_with((const char *)symbol->data, prefix))
            return true;
    return false;
}

static int add_libraries(struct workshop *workshop, struct error *error)
{
    uint32_t archives = 0;

    array_each(word, &workshop->options->libraries)
        archives += text_ends_with(*word, ".a");
    /* Archives may then come in any order. */
    if (archives > 1)
        add(&workshop->link_flags, "-Wl,--start-group");
    array_each(word, &workshop->options->libraries)
        if (add_library(workshop, *word, error) < 0)
            return -1;
    if (archives > 1)
        add(&workshop->link_flags, "-Wl,--end-group");
    if (!workshop->defined.strings.count)
        return error_set(error, "no library defines anything\n"
                                "After --, name the library's file, as in build/libfoo.a.");
    if (needs(workshop, "_Z") || needs(workshop, "__gxx_"))
        add(&workshop->link_flags, "-lstdc++");
    add(&workshop->link_flags, "-lm");
    workshop->has_thread_sanitizer = needs(workshop, "__tsan_");
    array_push(&workshop->link_flags,
               string_format("-fsanitize=fuzzer%s%s%s",
                             needs(workshop, "__asan_") ? ",address" : "",
                             needs(workshop, "__ubsan_") ? ",undefined" : "",
                             workshop->has_thread_sanitizer ? ",thread" : ""));
    return 0;
}

/* The shortest name for it below an include folder, or NULL. */
static const char *include_name(const struct workshop *workshop, const char *path)
{
    const char *best = NULL;

    array_each(flag, &workshop->compile_flags) {
        const char *name = text_starts_with(*flag, "-I") ? path_below(path, *flag + 2) : NULL;

        if (name && (!best || name > best))
            best = name;
    }
    return best;
}

static void add_include_folder(struct workshop *workshop, char *absolute)
{
    array_push(&workshop->compile_flags, string_format("-I%s", absolute));
    free(absolute);
}

static int add_header(struct workshop *workshop, const char *header, struct error *error)
{
    if (!file_exists(header) || folder_exists(header))
        return error_set(error, "cannot find the header %s\nGive its path from here.", header);

    char *path = path_absolute(header);

    array_push(&workshop->headers, path);
    if (!include_name(workshop, path))
        add_include_folder(workshop, path_parent(path));

    const char *name = include_name(workshop, path);

    if (!name || strpbrk(name, "\"\r\n"))
        return error_set(error, "no #include line can name %s\nRename it.", header);
    return 0;
}

void workshop_append_includes(const struct workshop *workshop, struct buffer *out)
{
    array_each(header, &workshop->headers)
        buffer_printf(out, "#include \"%s\"\n", include_name(workshop, *header));
}

static int make_folder(struct workshop *workshop, struct error *error)
{
    char *parent = path_absolute(getenv("TMPDIR") ?: "/tmp");
    char *folder = path_join(parent, "gimlet-harness-XXXXXX");
    int status = mkdtemp(folder) ? 0 : error_errno(error, "cannot create a folder in %s", parent);

    if (status == 0) {
        workshop->folder = path_absolute(folder);
        workshop->program[0] = path_join(workshop->folder, "program");
    }
    free(folder);
    free(parent);
    return status;
}

int workshop_open(struct workshop *workshop, const struct harness_options *options,
                  struct error *error)
{
    static const char *const guard_flags[] = {"-c", "-o", "guard.o", NULL};
    char *tools = path_absolute(options->tools);

    *workshop = (struct workshop){.options = options,
                                  .start = clock_now(),
                                  .time_limit = options->time_limit ?: DEFAULT_DRAFTING_TIME,
                                  .compiler = path_join(tools, "gimlet-cc")};
    free(tools);
    array_each(folder, &options->include_folders)
        add_include_folder(workshop, path_absolute(*folder));
    array_each(definition, &options->definitions)
        array_push(&workshop->compile_flags, string_format("-D%s", *definition));
    array_each(header, &options->headers)
        if (add_header(workshop, *header, error) < 0)
            return -1;
    if (make_folder(workshop, error) < 0 || add_libraries(workshop, error) < 0)
        return -1;
    return workshop_compile(workshop, guard_source, guard_flags, "gimlet-cc does not work:", error);
}

void workshop_close(struct workshop *workshop)
{
    if (workshop->folder)
        folder_remove(workshop->folder);
    free(workshop->folder);
    free(workshop->compiler);
    free(workshop->program[0]);
    string_array_free(&workshop->headers);
    string_array_free(&workshop->compile_flags);
    string_array_free(&workshop->link_flags);
    intern_free(&workshop->defined);
    intern_free(&workshop->undefined);
    buffer_free(&workshop->said);
}

static int start_command(const struct workshop *workshop, const char *source,
                         const char *const *flags, string_array *words, struct error *error)
{
    char *path = path_join(workshop->folder, "draft.c");
    int status = file_replace(path, NULL, text_bytes(source), error);

    free(path);
    if (status < 0)
        return -1;
    add(words, workshop->compiler);
    add(words, "-fdiagnostics-plain-output");
    add(words, "-fplugin-arg-gimlet-model=none");
    add_all(words, &workshop->compile_flags);
    add(words, "draft.c");
    while (*flags)
        add(words, *flags++);
    return 0;
}

int workshop_compile(struct workshop *workshop, const char *source, const char *const *flags,
                     const char *failure, struct error *error)
{
    string_array words = {0};

    if (start_command(workshop, source, flags, &words, error) < 0)
        return -1;
    return run(workshop, &words, failure, error);
}

int workshop_link(struct workshop *workshop, const char *source, struct error *error)
{
    static const char *const flags[] = {
        "-Werror=incompatible-pointer-types",
        "-Werror=int-conversion",
        "-Werror=nonnull",
        "-Werror=implicit-function-declaration",
        "-Werror=deprecated-declarations",
        "-Werror=discarded-qualifiers",
        "guard.o",
        GUARD_LINK_FLAG,
        "-o",
        "program",
        NULL,
    };
    string_array words = {0};

    if (start_command(workshop, source, flags, &words, error) < 0)
        return -1;
    add_all(&words, &workshop->link_flags);
    if (!workshop->has_thread_sanitizer)
        add(&words, "-fsanitize=address");
    return run(workshop, &words,
               "cannot build a program with the library\n"
               "After --, also name the libraries that it needs, as in -lz. GCC said:",
               error);
}

static bool is_wanted(void *context)
{
    const struct workshop *workshop = context;

    return !workshop->options->interrupted || !*workshop->options->interrupted;
}

struct target_options workshop_program(struct workshop *workshop)
{
    return (struct target_options){.argv = workshop->program,
                                   .directory = workshop->folder,
                                   .timeout_ms = DEFAULT_TIMEOUT_MS,
                                   .memory_mb = DEFAULT_MEMORY_MB,
                                   .keep_waiting = is_wanted,
                                   .context = workshop};
}

int workshop_read(const struct workshop *workshop, const char *name, struct buffer *content,
                  struct error *error)
{
    char *path = path_join(workshop->folder, name);
    int status = file_read(path, FILE_LIMIT, content, error);

    free(path);
    return status;
}

bool workshop_is_past(const struct workshop *workshop, unsigned percent)
{
    return !is_wanted((void *)workshop) ||
           clock_now() - workshop->start >= workshop->time_limit / 100 * percent;
}
