#include "ci/project/build/staleness.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ci/project/tree/kinds.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/string_set.h"
#include "common/base/table.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

static bool is_named_by_scripts(const struct tree *tree, const char *path)
{
    struct buffer text = {0};
    bool is_found = false;

    array_each(file, &tree->files)
        is_found =
            is_found ||
            ((path_is_build_script(*file) || path_fits(*file, "*.sh *.py *.pl")) &&
             source_read(tree->root, *file, &text) && strstr(buffer_text(&text), path_base(path)));
    buffer_free(&text);
    return is_found;
}

static bool is_included_outside(const struct tree *tree, const char *path,
                                const string_array *skipped)
{
    char *quoted = string_format("%s\"", path_base(path));
    char *bracketed = string_format("%s>", path_base(path));
    struct buffer text = {0};
    bool is_found = false;

    array_each(file, &tree->files)
        if (!is_found && path_is_source(*file) && strcmp(*file, path) != 0 &&
            source_read(tree->root, *file, &text))
            is_found =
                (strstr(buffer_text(&text), quoted) || strstr(buffer_text(&text), bracketed)) &&
                !strings_have(skipped, *file);
    buffer_free(&text);
    free(bracketed);
    free(quoted);
    return is_found;
}

static bool is_included(const struct tree *tree, const char *path)
{
    return is_included_outside(tree, path, &(string_array){0});
}

/*
 * Whether a name now leads to another file, which no build system's dependencies show: a link may
 * lead to an old file, and a new file may hide the header that an unchanged source had included.
 */
static bool redirects_a_name(const struct build *build, const struct tree *tree,
                             const struct mirror_plan *plan, const char *path)
{
    char *whole = path_join(tree->root, path);
    struct stat status;
    bool is_link = lstat(whole, &status) == 0 && S_ISLNK(status.st_mode);

    free(whole);
    return is_link || (path_is_source(path) && !exists_below(build->root, path) &&
                       is_included_outside(tree, path, &plan->changed));
}

static enum staleness staleness_by(const struct build *build, const struct tree *tree,
                                   const char *path, bool is_removed)
{
    bool is_tracked = recipe_tracks_headers(build->recipe);
    bool is_compiled = steps_find(&build->steps, path);

    if (path_fits(path, ".git* " CONFIG_FILE))
        return STALE_NOTHING;
    if (path_is_prose(path) && !is_included(tree, path) && !is_named_by_scripts(tree, path) &&
        !strstr(build->recipe->make, path_base(path)))
        return STALE_NOTHING;
    if (path_is_build_script(path) || (is_removed && is_compiled))
        return STALE_EVERYTHING;
    if (path_is_unit(path) && (is_compiled || path_is_test(path)) && !is_included(tree, path))
        return STALE_UNITS;
    if (path_is_test(path) && !path_is_source(path) && is_tracked)
        return is_included(tree, path) ? STALE_DEPENDENTS : STALE_UNITS;
    /* A new source may be one that a wildcard takes only while the tree is configured. */
    if (is_tracked && (path_is_header(path) || path_is_prose(path) ||
                       (path_is_unit(path) && exists_below(build->root, path))))
        return STALE_DEPENDENTS;
    return STALE_EVERYTHING;
}

/* As x.h.in or x.h.cmake for x.h. */
static bool has_template(const struct tree *tree, const char *name)
{
    array_each(path, &tree->files)
        if (text_starts_with(path_base(*path), name) && path_base(*path)[strlen(name)] == '.')
            return true;
    return false;
}

/* Adds a hash of the last part of each name that the tree's sources include. */
static void list_included(const struct tree *tree, struct table *names)
{
    struct buffer text = {0};

    array_each(file, &tree->files) {
        if (!path_is_source(*file) || !source_read(tree->root, *file, &text))
            continue;
        for (const char *at = buffer_text(&text); (at = strstr(at, "include"));) {
            at += strlen("include");
            at += strspn(at, " \t\"<");

            char *name = memory_copy(at, strcspn(at, "\">\r\n"));

            table_add(names, hash_text(path_base(name)));
            free(name);
        }
    }
    buffer_free(&text);
}

static uint64_t time_of(const struct stat *file)
{
    return (uint64_t)file->st_mtim.tv_sec * SECOND + (uint64_t)file->st_mtim.tv_nsec;
}

static bool takes_any(const struct linking *step, const struct steps *steps,
                      const string_array *sources)
{
    array_each(source, sources)
        if (linking_takes(step, steps, *source))
            return true;
    return false;
}

/* When the build linked its first program, of those with one of `sources` if that is not NULL. */
static uint64_t first_linking(const struct build *build, const string_array *sources)
{
    uint64_t first = UINT64_MAX;

    array_each(step, &build->steps.linkings) {
        char *path = path_join(build->root, step->output);
        struct stat file;

        if (!step->is_shared && stat(path, &file) == 0 &&
            (!sources || takes_any(step, &build->steps, sources)))
            first = MIN(first, time_of(&file));
        free(path);
    }
    return first;
}

/*
 * Whether the build has written code that the change may have a part in. Any that is younger than a
 * program may be that program's output, and even CMake knows of that only if it is told. Under
 * plain Make all counts that is not just a template filled in.
 */
static bool generates_code(const struct build *build, const struct tree *tree,
                           const struct mirror_plan *plan)
{
    bool is_tracked = recipe_tracks_headers(build->recipe);
    uint64_t linked = first_linking(build, is_tracked ? &plan->changed : NULL);

    if (is_tracked && linked == UINT64_MAX)
        return false;

    FTS *walk = fts_open((char *[]){build->root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    struct table included = {0};
    bool generates = !walk;

    list_included(tree, &included);
    for (const FTSENT *entry; !generates && (entry = fts_read(walk));) {
        const char *path = path_below(entry->fts_path, build->root), *name = entry->fts_name;

        generates = entry->fts_info == FTS_F &&
                    (path_is_source(name) || path_fits(name, "*.inc *.def *.tbl *.s") ||
                     table_get(&included, hash_text(name)) != NONE) &&
                    !path_fits(path, "*CMakeFiles/* *meson-private/* *.libs/*") &&
                    !tree_has(tree, path) && !strings_have(&plan->removed, path) &&
                    (time_of(entry->fts_statp) >= linked ||
                     !(is_tracked || path_fits(name, "*config.h") || has_template(tree, name)));
    }
    if (walk)
        fts_close(walk);
    table_free(&included);
    return generates;
}

enum staleness staleness_of(const struct build *build, const struct tree *tree,
                            const struct mirror_plan *plan)
{
    enum staleness worst = STALE_NOTHING;

    array_each(path, &plan->changed)
        if (worst < STALE_EVERYTHING)
            worst = redirects_a_name(build, tree, plan, *path)
                        ? STALE_EVERYTHING
                        : MAX(worst, staleness_by(build, tree, *path, false));
    array_each(path, &plan->removed)
        if (worst < STALE_EVERYTHING)
            worst = MAX(worst, staleness_by(build, tree, *path, true));
    /* The changed source may be the generator's, or its input. */
    if (worst > STALE_NOTHING && worst < STALE_EVERYTHING && generates_code(build, tree, plan))
        return STALE_EVERYTHING;
    return worst;
}

static void remove_output(const struct build *build, const char *path, string_array *owed)
{
    if (*path == '/' || !exists_below(build->root, path))
        return;
    remove_below(build->root, path);
    if (!recipe_tracks_headers(build->recipe))
        strings_add(owed, path);
}

/* By these files a package's rules know that they have nothing to do. */
static void remove_stamps(const char *root, const char *folder)
{
    char *path = path_join(root, folder);
    string_array names = {0};

    folder_list(path, &names, &(struct error){0});
    array_each(name, &names)
        if (path_fits(*name, "*build*stamp* *stamp*build* *.debhelper.log"))
            remove_below(path, *name);
    string_array_free(&names);
    free(path);
}

void outdated_remove(const struct build *build, const struct mirror_plan *plan,
                     enum staleness staleness, string_array *owed)
{
    if (staleness == STALE_NOTHING)
        return;
    remove_below(build->root, PROGRAMS_FOLDER);
    if (staleness > STALE_UNITS)
        remove_below(build->root, OBJECTS_FOLDER);
    if (build->recipe->system == SYSTEM_DEBIAN) {
        remove_stamps(build->root, ".");
        remove_stamps(build->root, "debian");
    }
    array_each(step, &build->steps.compilations)
        if (strings_have(&plan->changed, step->source))
            remove_output(build, step->output, owed);
    /* Make does not know of what libtool keeps in .libs, and so would not miss it. */
    array_each(step, &build->steps.linkings)
        if (!recipe_tracks_headers(build->recipe) && !strstr(step->output, ".libs/"))
            remove_output(build, step->output, owed);
}
