#include "ci/sameness.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"
#include "graph/freshness.h"
#include "graph/identical.h"

enum {
    LARGEST_SCRIPT = 1 << 16 /* an executable that is larger is taken for a built program */
};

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
    static const char *const readers[] = {
        "*#*include*", "*#*embed*", "*incbin*", "*xxd*",   "*objcopy*", "*-b binary*", "*cat *",
        "*sed *",      "*awk *",    "*grep *",  "*head *", "*open*(*",  "*file(*",     NULL};
    const char *name = path_base(path), *ending = strrchr(name, '.');
    char *text = memory_copy(line.data, line.size), *folder = path_parent(path);
    char *by_ending = string_format("*%s", ending ? ending : name),
         *by_folder = string_format("%s/*", path_base(folder));
    bool found = is_customary(path)
                     ? strstr(text, name) && matches_any(text, readers)
                     : strstr(text, name) || strstr(text, by_ending) || strstr(text, by_folder);

    free(by_folder);
    free(by_ending);
    free(folder);
    free(text);
    return found;
}

static bool text_takes_in(struct bytes text, const struct change *change)
{
    array_each(file, &change->files) {
        const char *name = path_base(file->path);

        if (!memmem(text.data, text.size, name, strlen(name)) &&
            (is_customary(file->path) || !memchr(text.data, '*', text.size)))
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
        "[Mm]akefile*",   "GNUmakefile", "*.mk",        "*.am",   "*.ac",
        "CMakeLists.txt", "*.cmake",     "meson.build", "*.[sS]", NULL};

    return matches_any(name, names);
}

static bool is_script(const FTSENT *entry)
{
    static const char *const names[] = {"configure", "*.sh", "*.py", "*.pl", NULL};

    return matches_any(entry->fts_name, names) ||
           (entry->fts_info == FTS_F && entry->fts_statp->st_mode & S_IXUSR &&
            entry->fts_statp->st_size < LARGEST_SCRIPT);
}

static bool tree_takes_in(const struct change *change)
{
    FTS *walk = fts_open((char *[]){change->root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    struct buffer text = {0};
    bool found = !walk;

    for (FTSENT *entry; !found && (entry = fts_read(walk));) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (is_build_file(entry->fts_name) || is_script(entry) ||
                 path_is_source(entry->fts_name))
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
            (build && (strstr(build, path_base(file->path)) ||
                       line_takes_in(text_bytes(build), file->path))))
            return false;
    return change->files.count && !tree_takes_in(change);
}

static bool calls_any(const struct trial *trial, const char *const *functions)
{
    const struct map *map = &trial->head.target->program.map;

    array_each(ref, &map->refs)
        if ((ref->kind == REF_CALL || ref->kind == REF_ADDRESS) &&
            matches_any(map_text(map, ref->name), functions))
            return true;
    return false;
}

/* A table or a script that the program reads as it runs is a part of it that no build shows. */
static bool may_read_change(const struct trial *trial)
{
    static const char *const openers[] = {
        "fopen*",  "freopen*",         "open",      "open64",  "openat*",
        "__open*", "*basic_*fstream*", "*filebuf*", "gzopen*", NULL};

    array_each(file, &trial->change.files)
        if (!path_is_source(file->path) && !is_build_file(path_base(file->path)) &&
            !is_customary(file->path))
            return calls_any(trial, openers);
    return false;
}

/* A macro that a library of headers sets for its users is in neither of Gimlet's builds. */
static bool may_miss_flags(const struct trial *trial)
{
    array_each(file, &trial->change.files)
        if (is_build_file(path_base(file->path)))
            return project_lacks_flags(trial->project, trial->program);
    return false;
}

bool builds_are_same(const struct trial *trial)
{
    /* The runtime uses some of these too, so the file's imports would not tell. */
    static const char *const starters[] = {"exec[lv]", "exec[lv][ep]", "execvpe",
                                           "execveat", "fexecve",      NULL};

    return !may_read_change(trial) && !may_miss_flags(trial) && !calls_any(trial, starters) &&
           programs_identical(&trial->head.target->program, &trial->base.target->program,
                              trial->head.root, trial->base.root);
}

/* Of the words that look like a compiler's flags. */
static uint64_t hash_flags(const char *text)
{
    uint64_t hash = 0;

    for (const char *at = text; (at = strchr(at, '-')); at++) {
        size_t size = strcspn(at, " \t\r\n");

        if (at > text && strchr(" \t=", at[-1]) && size > 2 && strchr("DUIOfm", at[1]))
            hash = hash_combine(hash, hash_bytes(at, size));
    }
    return hash;
}

static bool has_source_beside(const struct program *program, const char *path)
{
    char *folder = path_parent(path);
    bool found = false;

    array_each(entry, &program->manifest)
        found |= entry->kind == MANIFEST_SOURCE && path_below(entry->name, folder);
    free(folder);
    return found;
}

static bool is_newer(const char *path, const char *other)
{
    struct stat a, b;

    return stat(path, &a) == 0 && stat(other, &b) == 0 &&
           (a.st_mtime != b.st_mtime ? a.st_mtime > b.st_mtime
                                     : a.st_mtim.tv_nsec > b.st_mtim.tv_nsec);
}

/* Make does not compile again for a change of flags, and no source shows that one was missed. */
static bool has_missed_flags(const struct trial *trial, const struct changed_file *file)
{
    static const char *const makefiles[] = {"[Mm]akefile", "GNUmakefile", "*.mk", NULL};
    const struct target *head = trial->head.target;
    char *path = path_join(trial->head.root, file->path);
    struct buffer old = {0}, new = {0};

    buffer_assign(&old, buffer_bytes(&file->old_text));

    bool found = matches_any(path_base(path), makefiles) && is_newer(path, head->path) &&
                 has_source_beside(&head->program, path) &&
                 source_read(trial->head.root, file->path, &new) &&
                 hash_flags(buffer_text(&old)) != hash_flags(buffer_text(&new));

    buffer_free(&old);
    buffer_free(&new);
    free(path);
    return found;
}

int check_head_is_fresh(const struct trial *trial, struct error *error)
{
    const char *stale = program_stale_source(&trial->head.target->program, trial->head.root,
                                             project_copied_files(trial->project));

    array_each(file, &trial->change.files)
        if (!stale && trial->project->options.build && has_missed_flags(trial, file))
            stale = file->path;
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
    const char *stale = program_stale_source(&trial->base.target->program, trial->base.root,
                                             project_copied_files(trial->project));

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
    if (stale)
        return error_set(error,
                         "the base's build was not made from its %s\n"
                         "Start the build command with make clean or the like.",
                         path_below(stale, trial->base.root));
    return 0;
}
