#include "patchmap/marks/includes.h"

#include <fts.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

enum {
    /* Outside a repository the root may be a whole home folder. */
    WALK_LIMIT = 200000,
};

struct listed {
    char *path;
    uint32_t next; /* with the same base name, or NONE */
};

struct finder {
    struct sources *sources;
    inclusion_array *inclusions;
    bool is_listed;
    ARRAY(struct listed) files;
    struct table by_base_name;
};

static void list_file(struct finder *finder, const char *path)
{
    uint64_t key = hash_text(path_base(path));

    array_push(&finder->files, {string_copy(path), table_get(&finder->by_base_name, key)});
    table_put(&finder->by_base_name, key, finder->files.count - 1);
}

static void list_tree(struct finder *finder)
{
    char *roots[] = {finder->sources->change->root, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
    FTSENT *entry;

    finder->is_listed = true;
    for (uint32_t seen = 0; walk && seen < WALK_LIMIT && (entry = fts_read(walk)); seen++) {
        if (entry->fts_level && entry->fts_name[0] == '.')
            fts_set(walk, entry, FTS_SKIP);
        else if (path_is_source(entry->fts_name))
            list_file(finder, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    array_each(source, &finder->sources->all)
        if ((*source)->changed &&
            (!path_is_source((*source)->path) || !file_exists((*source)->path)))
            list_file(finder, (*source)->path);
}

static void include(struct finder *finder, struct inclusion inclusion, const char *path)
{
    char *absolute = path_absolute(path);

    inclusion.to = sources_at(finder->sources, absolute)->index;
    array_push(finder->inclusions, inclusion);
    free(absolute);
}

static void resolve(struct finder *finder, struct inclusion inclusion, const char *name,
                    bool is_quoted)
{
    char *folder = path_parent(finder->sources->all.items[inclusion.from]->path);
    char *beside = path_join(folder, name);

    if (is_quoted && path_is_regular(beside)) {
        include(finder, inclusion, beside);
    } else {
        if (!finder->is_listed)
            list_tree(finder);
        while (text_starts_with(name, "../") || text_starts_with(name, "./"))
            name = strchr(name, '/') + 1;
        for (uint32_t i = table_get(&finder->by_base_name, hash_text(path_base(name)));
             i < finder->files.count; i = finder->files.items[i].next)
            if (path_has_tail(finder->files.items[i].path, name))
                include(finder, inclusion, finder->files.items[i].path);
    }
    free(beside);
    free(folder);
}

static void read_line(struct finder *finder, struct inclusion inclusion, struct bytes line)
{
    line = text_trim(line);
    if (!line.size || *line.data != '#')
        return;

    char *directive = memory_copy(line.data, line.size);
    char *word = directive + 1 + strspn(directive + 1, " \t"), *open = strpbrk(word, "\"<");
    char *close = open ? strpbrk(open + 1, "\">") : NULL;

    if (close && text_starts_with(word, "include")) {
        *close = '\0';
        resolve(finder, inclusion, open + 1, *open == '"');
    }
    free(directive);
}

/* Without tokens, which for all of a large program would take ten times as long. */
static void read_source(struct finder *finder, struct source *source)
{
    line_array lines = {0};

    lines_split(source_text(source), &lines);
    for (uint32_t i = 0; i < lines.count; i++)
        read_line(finder, (struct inclusion){source->index, NONE, i + 1}, lines.items[i]);
    array_free(&lines);
}

/* Follows the files in `inclusions` too, and ends the finder. */
static void read_sources(struct finder *finder, bool reads_all)
{
    const struct sources *sources = finder->sources;
    struct table done = {0};

    /* A file of tables has no code to show that it is linked, so changed files count too. */
    for (uint32_t i = 0, count = sources->all.count; i < count; i++) {
        struct source *source = sources->all.items[i];

        if ((reads_all || source->in_program || source->changed) &&
            !path_below(source->name, "/usr/include") && table_add(&done, i))
            read_source(finder, source);
    }
    for (uint32_t i = 0; i < finder->inclusions->count; i++)
        if (table_add(&done, finder->inclusions->items[i].to))
            read_source(finder, sources->all.items[finder->inclusions->items[i].to]);
    array_each(file, &finder->files)
        free(file->path);
    array_free(&finder->files);
    table_free(&finder->by_base_name);
    table_free(&done);
}

void includes_find(struct sources *sources, inclusion_array *inclusions)
{
    read_sources(&(struct finder){.sources = sources, .inclusions = inclusions}, false);
}

void includes_find_all(struct sources *sources, inclusion_array *inclusions)
{
    struct finder finder = {.sources = sources, .inclusions = inclusions};

    list_tree(&finder);
    array_each(file, &finder.files)
        sources_at(sources, file->path);
    read_sources(&finder, true);
}

static void spread(const inclusion_array *inclusions, bool *flags, bool upward)
{
    for (bool grew = true; grew;) {
        grew = false;
        array_each(inclusion, inclusions) {
            uint32_t from = upward ? inclusion->to : inclusion->from;
            uint32_t to = upward ? inclusion->from : inclusion->to;

            grew |= flags[from] && !flags[to];
            flags[to] |= flags[from];
        }
    }
}

bool *includes_companions(const struct sources *sources, const inclusion_array *inclusions,
                          const struct source *source)
{
    bool *flags = memory_zeroed(sources->all.count, sizeof *flags);
    bool is_compiled = false;

    flags[source->index] = true;
    spread(inclusions, flags, true);
    array_each(user, &sources->all)
        is_compiled |= flags[(*user)->index] && (*user)->in_program;
    if (is_compiled)
        spread(inclusions, flags, false);
    return flags;
}
