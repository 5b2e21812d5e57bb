#include "patchmap/marks/sources.h"

#include <stdlib.h>

#include "common/base/file.h"

static struct source *add_source(struct sources *sources, const char *path)
{
    uint32_t index = intern_text(&sources->paths, path);

    if (index < sources->all.count)
        return sources->all.items[index];

    struct source *source = memory_zeroed(1, sizeof *source);

    source->index = index;
    source->path = (const char *)sources->paths.strings.items[index].data;
    source->name = path_below(source->path, sources->change->root);
    if (!source->name)
        source->name = source->path;
    array_push(&sources->all, source);
    return source;
}

static struct source *add_below_root(struct sources *sources, const char *name)
{
    char *path = path_join(sources->change->root, name);
    struct source *source = add_source(sources, path);

    free(path);
    return source;
}

struct bytes source_text(struct source *source)
{
    if (source->changed)
        return buffer_bytes(&source->changed->new_text);
    if (!source->is_read)
        source_read(".", source->path, &source->text);
    source->is_read = true;
    return buffer_bytes(&source->text);
}

const struct outline *source_outline(struct source *source)
{
    if (!source->is_outlined)
        outline_read(&source->outline, source_text(source));
    source->is_outlined = true;
    return &source->outline;
}

/* How many of the functions that the map has in a file are where a text has them. */
struct fit {
    uint32_t found, total;
};

static struct fit fit_of(const struct map *map, uint32_t file, struct bytes text)
{
    struct fit fit = {0};
    line_array lines = {0};

    lines_split(text, &lines);
    array_each(function, &map->functions) {
        if (function->file != file || function->flags & FUNCTION_ARTIFICIAL)
            continue;
        fit.total++;
        if (!function->first_line || function->last_line > lines.count ||
            function->first_line > function->last_line)
            continue;

        const char *scoped = map_text(map, function->name), *colon = strrchr(scoped, ':');
        const char *name = colon ? colon + 1 : scoped;
        struct bytes first = lines.items[function->first_line - 1];
        struct bytes last = lines.items[function->last_line - 1];

        fit.found += function->first_line == function->last_line ||
                     (memmem(first.data, first.size, name, strcspn(name, "<")) &&
                      memchr(last.data, '}', last.size));
    }
    array_free(&lines);
    return fit;
}

/* Macros can hide a function's name, so a few may be missing. */
static bool is_good(struct fit fit)
{
    return fit.found * 2 >= fit.total;
}

static bool has_same_lines(const struct source *source, struct bytes known, struct bytes text)
{
    bool is_excerpt = source->changed && source->changed->is_excerpt;
    line_array wanted = {0}, lines = {0};

    lines_split(known, &wanted);
    lines_split(text, &lines);

    bool same =
        wanted.count && (is_excerpt ? wanted.count <= lines.count : wanted.count == lines.count);

    for (uint32_t i = 0; same && i < wanted.count; i++)
        same =
            (is_excerpt && !wanted.items[i].size) || lines_equal(wanted.items[i], lines.items[i]);
    array_free(&wanted);
    array_free(&lines);
    return same;
}

/* The names agree by now. The content must too, or if that is gone, the functions' places. */
static bool is_copy(struct sources *sources, uint32_t file, struct source *original)
{
    struct buffer copy = {0}, on_disk = {0};
    const char *path = map_text(sources->map, file);
    bool same;

    source_read(".", original->path, &on_disk);
    if (*path == '/' && source_read(".", path, &copy)) {
        same = has_same_lines(original, source_text(original), buffer_bytes(&copy)) ||
               has_same_lines(original, buffer_bytes(&on_disk), buffer_bytes(&copy));
    } else {
        struct fit now = fit_of(sources->map, file, buffer_bytes(&on_disk));
        struct fit then = fit_of(sources->map, file, source_text(original));

        same = (now.total && (is_good(now) || is_good(then))) ||
               (original->changed && original->changed->is_excerpt && strchr(original->name, '/'));
    }
    buffer_free(&copy);
    buffer_free(&on_disk);
    return same;
}

static bool is_in_tree(const struct sources *sources, const char *name)
{
    char *path = path_join(sources->change->root, name);
    bool is_there =
        intern_find(&sources->paths, path) < sources->change->files.count || path_is_regular(path);

    free(path);
    return is_there;
}

static void note_copy(struct sources *sources, const char *path, const char *tail)
{
    char *folder = memory_copy(path, (size_t)(tail - path));

    array_each(known, &sources->copies) {
        if (strcmp(*known, folder) == 0) {
            free(folder);
            return;
        }
    }
    array_push(&sources->copies, folder);
}

/* The file of the tree that a file of the program is a copy of, or NULL. */
static struct source *find_original(struct sources *sources, uint32_t file)
{
    const char *path = map_text(sources->map, file);
    const char *inside = path_below(path, sources->change->root);

    if (inside && change_find(sources->change, inside))
        return NULL;
    for (const char *tail = inside ? inside : path; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        tail += strncmp(tail, "./", 2) == 0 ? 2 : 0;
        if (tail == inside ||
            (inside ? !change_find(sources->change, tail) : !is_in_tree(sources, tail)))
            continue;

        struct source *original = add_below_root(sources, tail);

        if (!is_copy(sources, file, original))
            return NULL;
        if (!inside)
            note_copy(sources, path, tail);
        return original;
    }
    return NULL;
}

struct source *sources_at(struct sources *sources, const char *path)
{
    array_each(folder, &sources->copies) {
        size_t size = strlen(*folder);

        if (strncmp(path, *folder, size) == 0 && path[size] != '/' &&
            !path_below(path, sources->change->root) && is_in_tree(sources, path + size))
            return add_below_root(sources, path + size);
    }
    return add_source(sources, path);
}

/* The change may be an old commit, or the work tree may have moved on since the build. */
static void find_drift(const struct map *map, uint32_t file, struct source *source)
{
    struct buffer on_disk = {0};
    struct fit as_changed = fit_of(map, file, source_text(source)), as_found = {0};

    if (source->changed->is_excerpt)
        return;
    if (source_read(".", map_text(map, file), &on_disk) ||
        source_read(".", source->path, &on_disk)) {
        as_found = fit_of(map, file, buffer_bytes(&on_disk));
        if (as_found.found >= as_changed.found)
            hunks_between(source_text(source), buffer_bytes(&on_disk), &source->drift);
    }

    struct fit as_before = fit_of(map, file, buffer_bytes(&source->changed->old_text));

    as_changed.found = MAX(as_changed.found, as_found.found);
    source->is_stale = as_before.found > as_changed.found;
    buffer_free(&on_disk);
}

static void attach(struct sources *sources, uint32_t file, struct source *source)
{
    if (source->changed && !source->in_program)
        find_drift(sources->map, file, source);
    source->in_program = true;
    table_put(&sources->by_map_file, file, source->index);
}

/* Files with functions come first: they show where copies of the tree lie. */
static void attach_files(struct sources *sources)
{
    const struct map *map = sources->map;

    array_each(function, &map->functions) {
        if (table_get(&sources->by_map_file, function->file) != NONE)
            continue;

        struct source *source =
            function->flags & FUNCTION_SYSTEM ? NULL : find_original(sources, function->file);

        source = source ? source : add_source(sources, map_text(map, function->file));
        source->has_functions = true;
        attach(sources, function->file, source);
    }
    array_each(line, &map->lines) {
        uint32_t file = line->place.file;

        if (table_get(&sources->by_map_file, file) != NONE)
            continue;

        struct source *original = find_original(sources, file);

        attach(sources, file, original ? original : sources_at(sources, map_text(map, file)));
    }
}

static int by_line(const void *left, const void *right)
{
    const struct line_block *a = left, *b = right;

    return a->line != b->line ? ORDER(a->line, b->line) : ORDER(a->block, b->block);
}

static void index_blocks(struct sources *sources)
{
    /* Beyond this, a later rewrite has left too little of the lines to say which is which. */
    const uint32_t widest_rewrite = 32;
    const struct map *map = sources->map;

    for (uint32_t block = 0; block < map->blocks.count; block++) {
        range_each(i, map->blocks.items[block].lines) {
            const struct map_line *line = &map->lines.items[i];
            struct source *source =
                sources->all.items[table_get(&sources->by_map_file, line->place.file)];
            struct range lines = hunks_old_lines(&source->drift, line->place.line);

            if (lines.count <= widest_rewrite)
                range_each(number, lines)
                    array_push(&source->blocks, {number, block, i, line->in_macro});
        }
    }
    array_each(source, &sources->all)
        array_sort(&(*source)->blocks, by_line);
}

/* The manifest is exact, so it overrules what the functions' places suggest. */
static void find_stale(struct sources *sources)
{
    struct table judged = {0};

    array_each(entry, &sources->program->manifest) {
        uint32_t index =
            entry->kind == MANIFEST_SOURCE ? intern_find(&sources->paths, entry->name) : NONE;
        struct source *source = index == NONE ? NULL : sources->all.items[index];

        if (!source || !source->changed || source->changed->is_excerpt)
            continue;
        if (table_add(&judged, index))
            source->is_stale = false;
        source->is_stale |=
            entry->hash == source_hash_text(buffer_bytes(&source->changed->old_text)) &&
            entry->hash != source_hash_text(source_text(source));
    }
    table_free(&judged);
}

void sources_open(struct sources *sources, const struct change *change,
                  const struct program *program)
{
    *sources = (struct sources){.change = change, .program = program, .map = &program->map};
    array_each(file, &change->files)
        add_below_root(sources, file->path)->changed = file;
    attach_files(sources);
    find_stale(sources);
    index_blocks(sources);
}

void sources_close(struct sources *sources)
{
    array_each(source, &sources->all) {
        array_free(&(*source)->drift);
        array_free(&(*source)->blocks);
        buffer_free(&(*source)->text);
        outline_free(&(*source)->outline);
        free(*source);
    }
    array_free(&sources->all);
    free(sources->is_marked);
    intern_free(&sources->paths);
    table_free(&sources->by_map_file);
    string_array_free(&sources->copies);
    *sources = (struct sources){0};
}

struct source *sources_of_function(const struct sources *sources,
                                   const struct map_function *function)
{
    return sources->all.items[table_get(&sources->by_map_file, function->file)];
}

static uint32_t first_block_from(const struct source *source, uint32_t line)
{
    uint32_t low = 0, high = source->blocks.count;

    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (source->blocks.items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct range source_blocks_on(const struct source *source, struct range lines)
{
    uint32_t first = first_block_from(source, lines.first);

    return (struct range){first, first_block_from(source, lines.first + lines.count) - first};
}

struct range source_function_lines(const struct source *source, const struct map_function *function)
{
    struct range first = hunks_old_lines(&source->drift, function->first_line);
    struct range last = hunks_old_lines(&source->drift, function->last_line);

    return (struct range){first.first, last.first + last.count - first.first};
}
