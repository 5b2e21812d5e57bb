#include "patchmap/diff/diff_apply.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

enum {
    MOST_FUZZ = 2,    /* lines of context that may be dropped at either end of a hunk */
    MOST_GROWTH = 32, /* lines that later patches may have added inside a hunk */
};

enum direction {
    UNDO,
    REDO,
};

static void append_lines(struct buffer *text, const line_array *lines, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        buffer_append(text, lines->items[i].data, lines->items[i].size);
        buffer_append_byte(text, '\n');
    }
}

static bool lies_at(const line_array *text, uint32_t at, const line_array *lines, struct range part)
{
    if (at > text->count || part.count > text->count - at)
        return false;
    for (uint32_t i = 0; i < part.count; i++)
        if (!lines_equal(text->items[at + i], lines->items[part.first + i]))
            return false;
    return true;
}

/* The place of some lines that is nearest to `expected` and not before `least`, or NONE. */
static uint32_t search(const line_array *text, uint32_t least, uint32_t expected,
                       const line_array *lines, struct range part)
{
    expected = MAX(least, MIN(expected, text->count));
    for (uint32_t away = 0; away <= text->count; away++) {
        if (lies_at(text, expected + away, lines, part))
            return expected + away;
        if (away <= expected - least && lies_at(text, expected - away, lines, part))
            return expected - away;
    }
    return NONE;
}

/* As patch(1) does, it follows lines that have moved, and drops up to `fuzz` lines of context. */
static bool transform(const struct diff_file *file, enum direction direction, uint32_t fuzz,
                      const struct buffer *from, struct buffer *to)
{
    line_array text = {0};
    uint32_t done = 0, at = 0;

    lines_split(buffer_bytes(from), &text);
    buffer_clear(to);
    array_each(hunk, &file->hunks) {
        const line_array *sought = direction == UNDO ? &hunk->new_lines : &hunk->old_lines;
        const line_array *put = direction == UNDO ? &hunk->old_lines : &hunk->new_lines;
        uint32_t head = MIN(fuzz, hunk->leading), tail = MIN(fuzz, hunk->trailing);
        uint32_t expected = (direction == UNDO ? hunk->new_first : hunk->old_first) - 1 + head;
        struct range part = {head, sought->count - head - tail};

        at = search(&text, done, expected, sought, part);
        if (at == NONE)
            break;
        append_lines(to, &text, done, at);
        append_lines(to, put, head, put->count - tail);
        done = at + part.count;
    }
    append_lines(to, &text, done, text.count);
    array_free(&text);
    return at != NONE;
}

/* Lines of a text, and the lines of a hunk's old side that stood there. */
struct placement {
    struct range found, old;
};

static bool place_whole(const struct diff_hunk *hunk, const line_array *text, uint32_t least,
                        uint32_t expected, struct placement *placement)
{
    for (uint32_t fuzz = 0; fuzz <= MOST_FUZZ; fuzz++) {
        uint32_t head = MIN(fuzz, hunk->leading), tail = MIN(fuzz, hunk->trailing);
        struct range part = {head, hunk->new_lines.count - head - tail};
        uint32_t at =
            part.count ? search(text, least, expected + head, &hunk->new_lines, part) : NONE;

        *placement =
            (struct placement){{at, part.count}, {head, hunk->old_lines.count - head - tail}};
        if (at != NONE)
            return true;
    }
    return false;
}

/* Whatever now lies between a hunk's two contexts has taken the place of its lines. */
static bool place_by_context(const struct diff_hunk *hunk, const line_array *text, uint32_t least,
                             uint32_t expected, struct placement *placement)
{
    const line_array *lines = &hunk->new_lines;
    struct range all_old = {0, hunk->old_lines.count};
    struct range trailing = {lines->count - hunk->trailing, hunk->trailing};
    uint32_t start = search(text, least, expected, lines, (struct range){0, hunk->leading});

    if (!hunk->leading || !hunk->trailing || start == NONE ||
        lies_at(text, start, &hunk->old_lines, all_old))
        return false;

    uint32_t end = search(text, start + hunk->leading, start + trailing.first, lines, trailing);

    *placement = (struct placement){{start, end + trailing.count - start}, all_old};
    return end != NONE && end - start <= lines->count + MOST_GROWTH;
}

/* For a file that later patches have edited again. Returns whether any hunk was found in it. */
static bool undo_what_fits(const struct diff_file *patch, struct changed_file *file)
{
    line_array text = {0};
    uint32_t done = 0, shift = 0;

    lines_split(buffer_bytes(&file->new_text), &text);
    buffer_clear(&file->old_text);
    array_each(hunk, &patch->hunks) {
        uint32_t expected = hunk->new_first - 1 + shift;
        struct placement place;

        if (!place_whole(hunk, &text, done, expected, &place) &&
            !place_by_context(hunk, &text, done, expected, &place)) {
            file->lost_hunks++;
            continue;
        }
        append_lines(&file->old_text, &text, done, place.found.first);
        append_lines(&file->old_text, &hunk->old_lines, place.old.first,
                     place.old.first + place.old.count);
        done = place.found.first + place.found.count;
        shift = place.found.first - place.old.first - (hunk->new_first - 1);
    }
    append_lines(&file->old_text, &text, done, text.count);
    array_free(&text);
    return file->lost_hunks < patch->hunks.count;
}

/* Takes a file whose `new_text` is what the disk has. The diff may not have been applied there. */
static bool fit(const struct diff_file *patch, struct changed_file *file)
{
    struct buffer on_disk = file->new_text;

    if (transform(patch, UNDO, 0, &on_disk, &file->old_text))
        return true;
    if (patch->old_name && transform(patch, REDO, 0, &on_disk, &file->old_text)) {
        file->new_text = file->old_text;
        file->old_text = on_disk;
        return true;
    }
    return transform(patch, UNDO, MOST_FUZZ, &on_disk, &file->old_text);
}

static void append_excerpt(struct buffer *text, uint32_t *count, uint32_t first,
                           const line_array *lines)
{
    for (; *count + 1 < first; ++*count)
        buffer_append_byte(text, '\n');
    append_lines(text, lines, 0, lines->count);
    *count += lines->count;
}

static void make_excerpt(const struct diff_file *patch, struct changed_file *file)
{
    uint32_t old_count = 0, new_count = 0;

    buffer_clear(&file->old_text);
    buffer_clear(&file->new_text);
    array_each(hunk, &patch->hunks) {
        append_excerpt(&file->old_text, &old_count, hunk->old_first, &hunk->old_lines);
        append_excerpt(&file->new_text, &new_count, hunk->new_first, &hunk->new_lines);
    }
    file->is_excerpt = patch->old_name && patch->new_name;
}

static const char *without_folder(const char *name)
{
    return strchr(name, '/') ? strchr(name, '/') + 1 : name;
}

/* The name without what tells the two trees apart, as in old/src/x.c and new/src/x.c. */
static const char *likeliest_name(const struct diff_file *patch)
{
    const char *old = patch->old_name, *new = patch->new_name, *name = new ? new : old;

    if (patch->is_git)
        return name;
    if (!old || !new)
        return name[0] && name[1] == '/' ? without_folder(name) : name;
    for (const char *tail = new;; tail = without_folder(tail)) {
        if (path_has_tail(old, tail))
            return tail;
        if (!strchr(tail, '/'))
            return strncmp(old, "a/", 2) == 0 ? without_folder(new) : new;
    }
}

/* The caller frees the result, which is NULL unless the name is that of a file below the root. */
static char *find_below(const char *root, const char *folder, const char *name)
{
    char *joined = *name == '/' ? string_copy(name) : path_join(folder, name);
    char *path = path_absolute(joined);
    const char *relative = path_below(path, root);
    char *found = relative && path_is_regular(path) ? string_copy(relative) : NULL;

    free(joined);
    free(path);
    return found;
}

typedef bool fitter(const struct diff_file *patch, struct changed_file *file);

static bool try_name(const struct diff_file *patch, const char *root, const char *folder,
                     const char *name, fitter *try_fit, struct changed_file *file)
{
    char *relative = find_below(root, folder, name);
    bool fits = relative && source_read(root, relative, &file->new_text) && try_fit(patch, file);

    if (fits)
        file->path = relative;
    else
        free(relative);
    return fits;
}

/* A name is taken for another than the likeliest only if the lines of the diff are in that file. */
static bool find_on_disk(const struct diff_file *patch, const char *root, const char *folder,
                         struct changed_file *file)
{
    const char *names[] = {likeliest_name(patch), patch->new_name, patch->old_name,
                           without_folder(patch->new_name)};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i] && (try_name(patch, root, root, names[i], fit, file) ||
                         try_name(patch, root, folder, names[i], fit, file)))
            return true;
    if (try_name(patch, root, root, names[0], undo_what_fits, file))
        return true;
    file->lost_hunks = 0;
    return false;
}

static void set_old_path(const struct diff_file *patch, struct changed_file *file)
{
    char *path = string_copy(patch->is_git && patch->old_name ? patch->old_name : file->path);

    free(file->old_path);
    file->old_path = path;
}

/* For a file that a later patch of the series has changed too. Returns whether there is one. */
static bool undo_further(const struct diff_file *patch, struct change *change)
{
    array_each(file, &change->files) {
        struct buffer older = {0};

        if (file->is_excerpt || strcmp(file->old_path, likeliest_name(patch)) != 0)
            continue;
        if (transform(patch, UNDO, 0, &file->old_text, &older) ||
            transform(patch, UNDO, MOST_FUZZ, &file->old_text, &older)) {
            buffer_free(&file->old_text);
            file->old_text = older;
            set_old_path(patch, file);
            return true;
        }
        buffer_free(&older);
    }
    return false;
}

static void add_file(const struct diff_file *patch, const char *folder, struct change *change)
{
    struct changed_file file = {0};

    if (!patch->new_name || !find_on_disk(patch, change->root, folder, &file)) {
        file.path = string_copy(likeliest_name(patch));
        make_excerpt(patch, &file);
    }
    set_old_path(patch, &file);
    array_push(&change->files, file);
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct changed_file *)a)->path, ((const struct changed_file *)b)->path);
}

void diff_apply(const struct diff *diff, const char *folder, struct change *change)
{
    for (uint32_t i = diff->files.count; i--;) {
        const struct diff_file *patch = &diff->files.items[i];

        if ((patch->old_name || patch->new_name) && !undo_further(patch, change))
            add_file(patch, folder, change);
    }
    array_sort(&change->files, by_path);
}

static bool has_a_file(const struct diff *diff, const char *root)
{
    array_each(patch, &diff->files) {
        char *found = patch->new_name ? find_below(root, root, likeliest_name(patch)) : NULL;

        if (found) {
            free(found);
            return true;
        }
    }
    return false;
}

char *diff_guess_root(const struct diff *diff, const char *folder, const char *diff_path)
{
    char *root = path_absolute(folder), *around = path_absolute(diff_path);

    /* Quilt keeps its patches in patches/ or debian/patches/. */
    for (int level = 0; level < 3 && !has_a_file(diff, root); level++) {
        char *parent = path_parent(around);

        free(around);
        around = parent;
        if (has_a_file(diff, around)) {
            free(root);
            return around;
        }
    }
    free(around);
    return root;
}
