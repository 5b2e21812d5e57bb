#include "ci/sameness.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "graph/freshness.h"
#include "graph/identical.h"

static bool matches_any(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

/* Builds name these to ship them, not to read them. */
static bool is_customary(const char *path)
{
    static const char *const names[] = {"README",       "AUTHORS",   "LICENSE", "COPYING", "NEWS",
                                        "ChangeLog",    "CHANGELOG", "CHANGES", "THANKS",  "TODO",
                                        "CONTRIBUTING", "INSTALL",   NULL};
    static const char *const endings[] = {"", ".txt", ".md", ".rst", ".adoc", NULL};
    const char *name = path_base(path);
    char *stem = memory_copy(name, strcspn(name, "."));
    bool found = matches_any(stem, names) && matches_any(name + strlen(stem), endings);

    free(stem);
    return found;
}

static bool is_prose(const char *path)
{
    static const char *const kinds[] = {"*.md", "*.rst", "*.adoc", NULL};

    return is_customary(path) || matches_any(path, kinds);
}

/* Whether a line of a build file or a source may take the file in, as a generator's input does. */
static bool line_takes_in(struct bytes line, const char *path)
{
    static const char *const embeddings[] = {"*#*include*", "*#*embed*",   "*incbin*", "*xxd*",
                                             "*objcopy*",   "*-b binary*", NULL};
    const char *name = path_base(path), *ending = strrchr(name, '.');
    char *text = memory_copy(line.data, line.size),
         *wildcard = string_format("*%s", ending ? ending : name);
    bool found = is_customary(path) ? strstr(text, name) && matches_any(text, embeddings)
                                    : strstr(text, name) || strstr(text, wildcard);

    free(wildcard);
    free(text);
    return found;
}

static bool text_takes_in(struct bytes text, const struct change *change)
{
    array_each(file, &change->files) {
        const char *name = path_base(file->path);

        if (!memmem(text.data, text.size, name, strlen(name)) &&
            !memmem(text.data, text.size, "*.", 2))
            continue;
        for (struct bytes rest = text, line; text_next_line(&rest, &line);)
            if (line_takes_in(line, file->path))
                return true;
    }
    return false;
}

static bool is_build_file(const char *name)
{
    static const char *const names[] = {
        "[Mm]akefile*",   "GNUmakefile", "*.mk",        "*.am", "*.ac",
        "CMakeLists.txt", "*.cmake",     "meson.build", "*.sh", "*.py",
        "*.pl",           "*.[sS]",      NULL};

    return matches_any(name, names);
}

static bool tree_takes_in(const struct change *change)
{
    FTS *walk = fts_open((char *[]){change->root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    struct buffer text = {0};
    bool found = !walk;

    for (FTSENT *entry; !found && (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (is_build_file(entry->fts_name) || path_is_source(entry->fts_name))
            found = source_read(change->root, entry->fts_path, &text) &&
                    text_takes_in(buffer_bytes(&text), change);
    }
    if (walk)
        fts_close(walk);
    buffer_free(&text);
    return found;
}

bool change_is_prose(const struct project *project)
{
    const struct change *change = project->change;
    const char *build = project->options.build;

    array_each(file, &change->files)
        if (!is_prose(file->path) || !is_prose(file->old_path) ||
            (build && strstr(build, path_base(file->path))))
            return false;
    return change->files.count && !tree_takes_in(change);
}

static bool opens_files(const struct map *map)
{
    static const char *const openers[] = {
        "fopen*",  "freopen*",         "open",      "open64",  "openat*",
        "__open*", "*basic_*fstream*", "*filebuf*", "gzopen*", NULL};

    array_each(ref, &map->refs)
        if ((ref->kind == REF_CALL || ref->kind == REF_ADDRESS) &&
            matches_any(map_text(map, ref->name), openers))
            return true;
    return false;
}

/* A table or a script that the program reads as it runs is a part of it that no build shows. */
static bool may_read_change(const struct trial *trial)
{
    array_each(file, &trial->change.files)
        if (!path_is_source(file->path) && !is_build_file(path_base(file->path)) &&
            !is_customary(file->path))
            return opens_files(&trial->head.target->program.map);
    return false;
}

bool builds_are_same(const struct trial *trial)
{
    return !may_read_change(trial) &&
           programs_identical(&trial->head.target->program, &trial->base.target->program,
                              trial->head.root, trial->base.root);
}

int check_head_is_fresh(const struct trial *trial, struct error *error)
{
    const char *stale = program_stale_source(&trial->head.target->program, trial->head.root);

    if (!stale)
        return 0;
    return error_set(error,
                     "the build command left %s older than %s, and without the change\n"
                     "Start the command with make clean or the like.",
                     trial->program->name,
                     path_below(stale, trial->head.root) ? path_below(stale, trial->head.root)
                                                         : stale);
}

/* The path within the head's tree, or NULL. The base's tree may lie in that one. */
static const char *in_head(const struct trial *trial, const char *path)
{
    return path_below(path, trial->base.root) ? NULL : path_below(path, trial->head.root);
}

static const char *shared_module(const struct trial *trial)
{
    array_each(module, &trial->base.target->program.modules)
        array_each(other, &trial->head.target->program.modules)
            if (strcmp(module->path, other->path) == 0 && in_head(trial, module->path))
                return module->path;
    return NULL;
}

/* A compiler cache may give the base the head's objects, but only for files that did not change. */
static const char *shared_source(const struct trial *trial)
{
    array_each(entry, &trial->base.target->program.manifest) {
        const char *name = entry->kind == MANIFEST_SOURCE ? in_head(trial, entry->name) : NULL;

        if (name && change_find(&trial->change, name))
            return entry->name;
    }
    return NULL;
}

int check_base_is_apart(const struct trial *trial, struct error *error)
{
    const char *source = shared_source(trial);
    const char *module = shared_module(trial);

    if (program_check_unchanged(&trial->head.target->program, &(struct error){0}) < 0)
        return error_set(error, "building the base changed the head's program\n"
                                "Let the build command use only paths relative to its folder.");
    if (module)
        return error_set(
            error,
            "the base's %s loads the head's %s, so both would run the change\n"
            "Leave the tree out of LD_LIBRARY_PATH, and link with -Wl,-rpath,'$ORIGIN'.",
            trial->program->name, module);
    if (source)
        return error_set(error,
                         "the base was compiled with the head's %s, so both have the change\n"
                         "Let the build use only paths relative to its folder.",
                         source);
    return 0;
}
