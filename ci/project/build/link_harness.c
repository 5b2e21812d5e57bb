#include "ci/project/build/link_harness.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

enum {
    TRIES = 24, /* of one compilation or link; each must have learnt something */
};

/* The functions that take one return as harness_link() does. */
struct linker {
    const struct library *library;
    const struct harness_order *order;
    char *log;
    struct buffer said;       /* by the latest command */
    string_array found_flags; /* include folders that errors have shown the need of */
    string_array tried;       /* sources */
    string_array objects;     /* the harness's, and those of the sources that it needs */
    string_array unavailable; /* externals */
    const char *dialect;      /* for the latest source, if the usual one has failed */
    bool has_cxx, takes_registrars;
};

static int run(struct linker *linker, const struct buffer *command, struct error *error)
{
    const struct build *build = linker->library->build;
    string_array variables = {0};

    build_environment(build, &variables);
    array_push(&variables, string_copy("LC_ALL=C"));

    int status = file_replace(linker->log, NULL, text_bytes(""), error) < 0
                     ? -1
                     : job_run(&(struct job){build->workshop, buffer_text(command), build->root,
                                             &variables, .log = linker->log},
                               error);

    log_read(linker->log, &linker->said);
    string_array_free(&variables);
    return status;
}

/* The text between `before` and the next of some characters, for the caller to free, or NULL. */
static char *next_between(const char **at, const char *before, const char *ends)
{
    const char *start = strstr(*at, before);

    if (!start)
        return NULL;
    start += strlen(before);
    *at = start + strcspn(start, ends);
    return memory_copy(start, (size_t)(*at - start));
}

static bool add_found_flag(struct linker *linker, char *flag)
{
    uint32_t before = linker->found_flags.count;

    strings_add(&linker->found_flags, flag);
    free(flag);
    return linker->found_flags.count > before;
}

/* A harness may name a header as it is installed, as <name/header.h>, where the tree has no such
 * folder. Links then give that name to the folder that the header is in. */
static bool alias_folder(struct linker *linker, const char *header, const char *found)
{
    const char *root = linker->library->build->root;
    char *own = path_parent(found), *target = path_join(root, own), *wanted = path_parent(header);
    char *alias = string_format("%s/" OBJECTS_FOLDER "/include/%s", root, wanted);
    char *parent = path_parent(alias);
    bool is_made = !strstr(wanted, "..") && folder_create(parent, &(struct error){0}) == 0 &&
                   (symlink(target, alias) == 0 || folder_exists(alias));

    free(parent);
    free(alias);
    free(wanted);
    free(target);
    free(own);
    return is_made && add_found_flag(linker, string_copy("-I" OBJECTS_FOLDER "/include"));
}

static const char *nearest_with_tail(const struct tree *tree, const char *tail, const char *near)
{
    const char *best = NULL;

    array_each(path, &tree->files)
        if (**path != '.' && path_has_tail(*path, tail) &&
            (!best || path_shared_depth(*path, near) > path_shared_depth(best, near)))
            best = *path;
    return best;
}

/* Returns whether another try could do better. */
static bool find_missing_header(struct linker *linker, const char *source)
{
    const struct tree *tree = linker->library->tree;
    const char *at = buffer_text(&linker->said);
    char *header = next_between(&at, "fatal error: ", ":");
    const char *found = header ? nearest_with_tail(tree, header, source) : NULL;
    bool has_learnt = false;

    if (found)
        has_learnt = add_found_flag(
            linker, string_format("-I./%.*s", (int)(strlen(found) - strlen(header)), found));
    else if (header && (found = nearest_with_tail(tree, path_base(header), source)))
        has_learnt = alias_folder(linker, header, found);
    else if (header && strchr(header, '/'))
        has_learnt = alias_folder(linker, header, BUILD_FOLDER "/");
    free(header);
    return has_learnt;
}

/* A library of headers has no compilation that would show its dialect. Returns as the above. */
static bool try_other_dialect(struct linker *linker, const char *source)
{
    const char *said = buffer_text(&linker->said);

    if (!path_is_cxx(source) || strstr(said, "fatal error: ") || linker->dialect)
        return false;
    linker->dialect =
        strstr(said, "ISO C++17 does not allow dynamic") ? "-std=gnu++14" : "-std=gnu++2b";
    return true;
}

static bool mend_compilation(struct linker *linker, const char *source)
{
    return find_missing_header(linker, source) || try_other_dialect(linker, source);
}

/* Any other main() makes way for the fuzzer's, or the test's. */
static bool keeps_main(const struct linker *linker, const char *source)
{
    return linker->order->is_test && strcmp(source, linker->order->source) == 0;
}

static void compile_command(const struct linker *linker, const char *source, const char *object,
                            struct buffer *command)
{
    string_array flags = {0};

    library_flags(linker->library, source, &flags);
    buffer_clear(command);
    buffer_printf(command, "mkdir -p " OBJECTS_FOLDER " && $%s -w -fsanitize=fuzzer-no-link",
                  path_is_cxx(source) ? "CXX" : "CC");
    command_add_all(command, &flags);
    command_add_all(command, &linker->found_flags);
    if (linker->dialect)
        command_add(command, linker->dialect);
    command_add_all(command, linker->order->flags);
    if (!keeps_main(linker, source))
        buffer_printf(command, " -Dmain=main_%s", path_base(object));
    buffer_printf(command, " -o %s.new -c", object);
    command_add(command, source);
    buffer_printf(command, " && mv %s.new %s.o", object, object);
    string_array_free(&flags);
}

/* Named after the source's content and the flags, so that one that is there is up to date. */
static char *object_stem(const struct linker *linker, const char *source)
{
    struct buffer all = {0};
    char name[HASH_NAME_SIZE];

    source_read(linker->library->build->root, source, &all);
    command_add(&all, source);
    command_add_all(&all, linker->order->flags);
    buffer_append_byte(&all, keeps_main(linker, source));
    hash_name(all.data, all.size, name);
    buffer_free(&all);
    return string_format(OBJECTS_FOLDER "/%s", name);
}

static int compile(struct linker *linker, const char *source, struct error *error)
{
    char *stem = object_stem(linker, source), *object = string_format("%s.o", stem);
    struct buffer command = {0};
    int status = !exists_below(linker->library->build->root, object);

    strings_add(&linker->tried, source);
    linker->dialect = NULL;
    for (int i = 0; status > 0 && i < TRIES && (!i || mend_compilation(linker, source)); i++) {
        compile_command(linker, source, stem, &command);
        status = run(linker, &command, error);
    }
    if (status == 0) {
        strings_add(&linker->objects, object);
        linker->has_cxx |= path_is_cxx(source);
    }
    buffer_free(&command);
    free(object);
    free(stem);
    return status;
}

/* As "method" for "ns::Class::method[abi:cxx11](int)", and "Class" for "vtable for Class". */
static char *plain_name(const char *symbol)
{
    const char *end = symbol + strcspn(symbol, "([<"), *start = end;

    while (start > symbol && (isalnum((uint8_t)start[-1]) || start[-1] == '_'))
        start--;
    return memory_copy(start, (size_t)(end - start));
}

/* The harness's own helpers come first, and then what the build compiles. */
static uint32_t rank_of(const struct linker *linker, const char *path)
{
    return 4 * path_shared_depth(path, linker->order->source) +
           (steps_find(&linker->library->build->steps, path) ? 2 : 0) + !path_is_auxiliary(path) +
           1;
}

/* NULL if there is none, or if one of `chosen` defines it too. */
static const char *find_definer(const struct linker *linker, const char *name,
                                const string_array *chosen)
{
    const struct tree *tree = linker->library->tree;
    struct buffer text = {0};
    const char *best = NULL;
    bool is_settled = false;

    array_each(path, chosen)
        is_settled |=
            source_read(tree->root, *path, &text) && text_defines(buffer_bytes(&text), name);
    array_each(path, &tree->files)
        if (!is_settled && path_is_unit(*path) && **path != '.' &&
            (!best || rank_of(linker, *path) > rank_of(linker, best)) &&
            !strings_have(&linker->tried, *path) && source_read(tree->root, *path, &text) &&
            text_defines(buffer_bytes(&text), name) &&
            !text_defines(buffer_bytes(&text), HARNESS_FUNCTION))
            best = *path;
    buffer_free(&text);
    return best;
}

static void find_missing_sources(const struct linker *linker, string_array *sources)
{
    const char *at = buffer_text(&linker->said);
    string_array asked = {0};

    for (char *symbol; (symbol = next_between(&at, "undefined reference to `", "'"));
         free(symbol)) {
        char *name = plain_name(symbol);
        const char *source =
            *name && !strings_have(&asked, name) ? find_definer(linker, name, sources) : NULL;

        if (source)
            strings_add(sources, source);
        array_push(&asked, name);
    }
    string_array_free(&asked);
}

/* Returns 1 if another try could do better, 0 if not, and -1 on an error. */
static int mend_link(struct linker *linker, struct error *error)
{
    const char *at = buffer_text(&linker->said);
    uint32_t before = linker->unavailable.count + linker->tried.count;
    string_array sources = {0};
    int status = 0;

    for (char *word; (word = next_between(&at, "cannot find ", ": \n")); free(word))
        strings_add(&linker->unavailable, word);
    find_missing_sources(linker, &sources);
    for (uint32_t i = 0; status >= 0 && i < sources.count; i++)
        status = !linker->order->is_test &&
                         library_check_source(linker->library, sources.items[i], error) < 0
                     ? -1
                     : compile(linker, sources.items[i], error);
    string_array_free(&sources);
    return status < 0 ? -1 : linker->unavailable.count + linker->tried.count > before;
}

static void link_command(const struct linker *linker, struct buffer *command)
{
    const struct library *library = linker->library;
    string_array flags = {0};

    library_flags(library, linker->order->source, &flags);
    buffer_clear(command);
    buffer_printf(command, "$%s -pthread -o " PROGRAMS_FOLDER "/new",
                  linker->has_cxx || library->has_cxx ? "CXX" : "CC");
    array_each(flag, &flags)
        if (path_fits(*flag, "-f* -m*"))
            command_add(command, *flag);
    if (!linker->order->is_test)
        command_add(command, "-fsanitize=fuzzer");
    command_add(command, "-Wl,--as-needed");
    command_add_all(command, &linker->objects);
    if (linker->takes_registrars)
        command_add_all(command, &library->registrars);
    if (library->object_count)
        command_add(command, LIBRARY_ARCHIVE);
    command_add_all(command, linker->order->flags);
    array_each(word, &library->externals)
        if (!strings_have(&linker->unavailable, *word))
            command_add(command, *word);
    buffer_append_text(command, " && mv " PROGRAMS_FOLDER "/new");
    command_add(command, linker->order->program);
    string_array_free(&flags);
}

static int link_program(struct linker *linker, struct error *error)
{
    struct buffer command = {0};
    int status = 1, has_learnt = 1;

    for (int i = 0; status > 0 && has_learnt > 0 && i < TRIES; i++) {
        link_command(linker, &command);
        status = run(linker, &command, error);
        has_learnt = status > 0 ? mend_link(linker, error) : 0;
    }
    buffer_free(&command);
    return has_learnt < 0 ? -1 : status;
}

/* A registrar may belong to another program of the project, and need what only that one has. The
   program that was linked without them then stays. */
static int add_registrars(struct linker *linker, struct error *error)
{
    struct buffer command = {0};

    linker->takes_registrars = true;
    link_command(linker, &command);

    int status = run(linker, &command, error);

    buffer_free(&command);
    return MIN(status, 0);
}

static void explain(const struct linker *linker, struct error *error)
{
    const char *said = buffer_text(&linker->said), *at = said;
    char *symbol = next_between(&at, "undefined reference to `", "'");
    char *cause =
        symbol ? string_format("nothing defines %s", symbol) : next_between(&said, "error: ", "\n");

    error_format(error, "%s; see %s", cause ? cause : "the compiler failed", linker->log);
    free(cause);
    free(symbol);
}

static int compile_and_link(struct linker *linker, struct error *error)
{
    char *folder = path_parent(linker->log);
    int status =
        folder_create(folder, error) < 0 ? -1 : compile(linker, linker->order->source, error);

    if (status == 0)
        status = link_program(linker, error);
    if (status == 0 && linker->library->registrars.count)
        status = add_registrars(linker, error);
    if (status > 0)
        explain(linker, error);
    free(folder);
    return status;
}

/* A file beside the program names the object that it was linked from, and so its source and flags.
 */
int harness_link(const struct library *library, const struct harness_order *order,
                 struct error *error)
{
    const char *root = library->build->root;
    struct linker linker = {library, order,
                            .log = string_format("%s/%s.log", root, order->program)};
    char *origin = string_format("%s/%s.origin", root, order->program);
    char *stem = object_stem(&linker, order->source);
    struct buffer last = {0};
    int status = 0;

    source_read(root, origin, &last);
    if (!exists_below(root, order->program) || !text_starts_with(buffer_text(&last), stem)) {
        remove_below(root, order->program);
        status = compile_and_link(&linker, error);
        if (status == 0)
            status = file_replace(origin, NULL, text_bytes(stem), error);
    }
    string_array_free(&linker.found_flags);
    string_array_free(&linker.tried);
    string_array_free(&linker.objects);
    string_array_free(&linker.unavailable);
    buffer_free(&linker.said);
    buffer_free(&last);
    free(linker.log);
    free(origin);
    free(stem);
    return status;
}
