#include "ci/project/build/library.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/string_set.h"
#include "common/base/table.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

static bool is_include_flag(const char *flag)
{
    return text_starts_with(flag, "-I") || text_starts_with(flag, "-isystem") ||
           text_starts_with(flag, "-iquote") || text_starts_with(flag, "-idirafter");
}

static void add_folder_flag(struct library *library, const char *option, const char *folder)
{
    char *path = path_join(library->build->root, folder), *resolved = path_absolute(path);
    char *flag = string_format("%s%s", option, resolved);

    if (folder_exists(resolved))
        strings_add(&library->include_flags, flag);
    free(flag);
    free(resolved);
    free(path);
}

/* A folder that the build does not search may have a header of a standard name, so it comes last.
 */
static void find_include_flags(struct library *library)
{
    const struct steps *steps = &library->build->steps;

    array_each(step, &steps->compilations)
        array_each(flag, &step->flags)
            if (!path_is_auxiliary(step->source) && is_include_flag(*flag))
                strings_add(&library->include_flags, *flag);
    add_folder_flag(library, "-I", "include");
    array_each(step, &steps->compilations) {
        char *folder = path_parent(step->source);

        if (!path_is_auxiliary(step->source) && *folder != '/') {
            add_folder_flag(library, "-iquote", folder);
            add_folder_flag(library, "-idirafter", folder);
        }
        free(folder);
    }
    add_folder_flag(library, "-idirafter", ".");
}

static const struct compilation *find_typical(const struct steps *steps)
{
    const struct compilation *typical = steps->compilations.items;
    struct table counts = {0};
    uint32_t most = 0;

    array_each(step, &steps->compilations) {
        uint64_t key = 0;

        array_each(flag, &step->flags)
            key = hash_combine(key, hash_text(*flag));

        uint32_t count = table_get(&counts, key) == NONE ? 1 : table_get(&counts, key) + 1;

        if (path_is_auxiliary(step->source))
            continue;
        table_put(&counts, key, count);
        typical = count > most ? step : typical;
        most = MAX(most, count);
    }
    table_free(&counts);
    return typical;
}

static bool is_member(const struct build *build, const struct compilation *step)
{
    return step->makes_object && *step->output != '/' && !path_is_auxiliary(step->source) &&
           exists_below(build->root, step->output) &&
           !binary_defines(build->root, step->output, "main") &&
           !binary_defines(build->root, step->output, HARNESS_FUNCTION);
}

/* The members are named in a file, since a command line may be too short for them. */
static int make_archive(const struct build *build, struct bytes members, struct error *error)
{
    char *folder = path_join(build->root, PROGRAMS_FOLDER), *list = path_join(folder, "members");
    char *log = path_join(folder, "ar.log");
    const struct job job = {build->workshop,
                            "ar qcsD " LIBRARY_ARCHIVE ".new @" PROGRAMS_FOLDER "/members && "
                            "mv " LIBRARY_ARCHIVE ".new " LIBRARY_ARCHIVE,
                            build->root, &(string_array){0}, .log = log};

    remove_below(build->root, LIBRARY_ARCHIVE ".new");

    int status = folder_create(folder, error) < 0 || file_replace(list, NULL, members, error) < 0
                     ? -1
                     : job_run(&job, error);

    if (status > 0)
        error_format(error, "ar %s; its output is in %s", error->message, log);
    free(log);
    free(list);
    free(folder);
    return status ? -1 : 0;
}

int library_open(struct library *library, const struct build *build, const struct tree *tree,
                 struct error *error)
{
    struct buffer members = {0};

    *library = (struct library){build, tree, .typical = find_typical(&build->steps)};
    find_include_flags(library);
    externals_find(build, &library->externals);
    array_each(step, &build->steps.compilations) {
        if (!is_member(build, step))
            continue;
        command_add(&members, step->output);
        if (steps_find(&build->steps, step->source) == step &&
            object_only_registers(build->root, step->output))
            array_push(&library->registrars, string_copy(step->output));
        library->object_count++;
        library->has_cxx |= path_is_cxx(step->source);
    }
    buffer_append_byte(&members, '\n');

    int status = !library->object_count || exists_below(build->root, LIBRARY_ARCHIVE)
                     ? 0
                     : make_archive(build, buffer_bytes(&members), error);

    buffer_free(&members);
    return status;
}

void library_close(struct library *library)
{
    string_array_free(&library->include_flags);
    string_array_free(&library->externals);
    string_array_free(&library->registrars);
    *library = (struct library){0};
}

/* A harness is often in another language than its library, and a later dialect. */
static bool suits(const char *flag, const char *source)
{
    return !text_starts_with(flag, "-std=") ||
           (path_is_cxx(source) && path_fits(flag, "*++2? *++17"));
}

void library_flags(const struct library *library, const char *source, string_array *flags)
{
    const struct compilation *own = steps_find(&library->build->steps, source);
    const struct compilation *model = own ? own : library->typical;

    array_push(flags, string_copy("-O1"));
    if (model)
        array_each(flag, &model->flags)
            if (own || suits(*flag, source))
                array_push(flags, string_copy(*flag));
    array_each(flag, &library->include_flags)
        strings_add(flags, *flag);
}

/* An object of nothing but data has no symbol that shows the plugin. */
static bool is_made_by_wrapper(const struct steps *steps, const char *path)
{
    array_each(step, &steps->compilations)
        if (strcmp(step->output, path) == 0)
            return true;
    return path_below(path, OBJECTS_FOLDER);
}

/* For the caller to free, or NULL. */
static char *find_plain_build(const struct library *library, const char *source)
{
    char *root = library->build->root, *found = NULL;
    FTS *walk = fts_open((char *[]){root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

    for (const FTSENT *entry; walk && !found && (entry = fts_read(walk));) {
        const char *path = path_below(entry->fts_path, root);

        if (entry->fts_info == FTS_F && !tree_has(library->tree, path) &&
            !is_made_by_wrapper(&library->build->steps, path) &&
            binary_is_plain_build_of(entry->fts_path, source))
            found = string_copy(path);
    }
    if (walk)
        fts_close(walk);
    return found;
}

int library_check_source(const struct library *library, const char *source, struct error *error)
{
    char *made =
        steps_find(&library->build->steps, source) ? NULL : find_plain_build(library, source);
    int status =
        made ? error_set(error,
                         "the build compiled %s into %s past Gimlet's wrappers, so its flags "
                         "are unknown\nLet it use $CC and $CXX. For a Makefile, " ADD_TO_CONFIG
                         "build = make CC=$CC CXX=$CXX",
                         source, made)
             : 0;

    free(made);
    return status;
}

static bool may_be_public(const char *path)
{
    return path_fits(path, "*.h") && *path != '.' && !path_is_auxiliary(path) &&
           !path_is_vendored(path) && !path_fits(path, "*priv* *intern* *config* *compat* *win32*");
}

static bool is_named_in(const char *text, const char *header)
{
    const char *name = path_base(header);

    for (const char *at = text; (at = strstr(at, name)); at++)
        if (at > text && strchr("\"</", at[-1]) && strchr("\">", at[strlen(name)]))
            return true;
    return false;
}

/* Those in an include folder, or else those that tests and examples use, or else all. */
void library_public_headers(const struct library *library, string_array *headers)
{
    const struct tree *tree = library->tree;
    struct buffer users = {0}, text = {0};

    array_each(path, &tree->files)
        if (path_is_unit(*path) && path_is_auxiliary(*path) &&
            source_read(tree->root, *path, &text))
            buffer_append_text(&users, buffer_text(&text));
    for (int rule = 0; rule < 3 && !headers->count; rule++)
        array_each(path, &tree->files)
            if (may_be_public(*path) && (rule == 0   ? path_fits(*path, "include/* */include/*")
                                         : rule == 1 ? is_named_in(buffer_text(&users), *path)
                                                     : true))
                array_push(headers, path_join(library->build->root, *path));
    buffer_free(&text);
    buffer_free(&users);
}
