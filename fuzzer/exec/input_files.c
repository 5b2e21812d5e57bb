#include "fuzzer/exec/input_files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

enum {
    DEPTH_LIMIT = 64
};

static uint64_t inode_of(const struct stat *status)
{
    return hash_combine(hash_combine(0, status->st_dev), status->st_ino);
}

static int enter(struct walk *walk, const char *path, const struct stat *status,
                 struct error *error)
{
    if (!table_add(&walk->visited, inode_of(status)))
        return 0;
    if (walk->folders.count > DEPTH_LIMIT)
        return error_set(error, "%s is nested past the limit of %d folders", path, DEPTH_LIMIT);

    DIR *stream = opendir(path);

    if (!stream)
        return error_errno(error, "cannot read inputs from %s", path);
    array_push(&walk->folders, {stream, string_copy(path)});
    return 0;
}

static void leave(struct walk *walk)
{
    struct open_folder *folder = &walk->folders.items[--walk->folders.count];

    closedir(folder->stream);
    free(folder->path);
}

/* The next entry of the innermost folder that has any left, or else NULL. */
static char *next_entry(struct walk *walk)
{
    for (; walk->folders.count; leave(walk)) {
        const struct open_folder *folder = &walk->folders.items[walk->folders.count - 1];
        const struct dirent *entry = readdir(folder->stream);

        if (entry)
            return path_join(folder->path, entry->d_name);
    }
    return NULL;
}

/* Returns 1 for an input. */
static int visit(struct walk *walk, struct input_file *file, bool is_root, struct error *error)
{
    const char *path = file->path;
    struct stat status;

    if (stat(path, &status) < 0)
        return is_root ? error_errno(error, "cannot read inputs from %s", path) : 0;
    if (S_ISDIR(status.st_mode))
        return is_root || path_base(path)[0] != '.' ? enter(walk, path, &status, error) : 0;
    file->size = (uint64_t)status.st_size;
    file->inode = inode_of(&status);
    /* A file that Gimlet is still writing is no input yet. */
    return S_ISREG(status.st_mode) && !text_starts_with(path_base(path), ".gimlet-");
}

int walk_next(struct walk *walk, struct input_file *file, struct error *error)
{
    for (;;) {
        char *entry = next_entry(walk);

        if (!entry && walk->next_root == walk->roots->count)
            return 0;
        file->path = entry ? entry : string_copy(walk->roots->items[walk->next_root++]);

        int found = visit(walk, file, !entry, error);

        if (found > 0)
            return 1;
        free(file->path);
        if (found < 0)
            return -1;
    }
}

void walk_rewind(struct walk *walk)
{
    while (walk->folders.count)
        leave(walk);
    array_free(&walk->folders);
    table_free(&walk->visited);
    walk->next_root = 0;
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct input_file *)a)->path, ((const struct input_file *)b)->path);
}

int input_files_add(struct input_files *list, const char *path, struct error *error)
{
    struct walk walk = {.roots = &(string_array){(char **)&path, 1, 1}};
    ARRAY(struct input_file) found = {0};
    int status;

    for (struct input_file file; (status = walk_next(&walk, &file, error)) > 0;) {
        array_push(&found, file);
        if (list->files.count + found.count > CORPUS_LIMIT) {
            status = error_set(error, "%s takes the inputs past the limit of %d files", path,
                               CORPUS_LIMIT);
            break;
        }
    }
    array_sort(&found, by_path);
    array_each(file, &found)
        if (table_add(&list->listed, file->inode))
            array_push(&list->files, *file);
        else
            free(file->path);
    array_free(&found);
    walk_rewind(&walk);
    return status;
}

int input_files_add_all(struct input_files *list, const string_array *paths, struct error *error)
{
    array_each(path, paths)
        if (input_files_add(list, *path, error) < 0)
            return -1;
    return 0;
}

static int by_size(const void *a, const void *b)
{
    const struct input_file *first = a, *second = b;

    return first->size != second->size ? ORDER(first->size, second->size) : by_path(a, b);
}

void input_files_sort(struct input_files *list)
{
    array_sort(&list->files, by_size);
}

void input_files_free(struct input_files *list)
{
    array_each(file, &list->files)
        free(file->path);
    array_free(&list->files);
    table_free(&list->listed);
}

bool input_read_or_skip(const char *path, size_t cut, struct owned_case *owned,
                        const struct notices *notices)
{
    struct error unreadable;

    if (case_read(path, cut, owned, &unreadable) == 0)
        return true;
    notice(notices, "skipping an input: %s", unreadable.message);
    return false;
}

int input_files_replay(const struct input_files *list, struct replay_loop *loop,
                       struct error *error)
{
    struct owned_case test = {0};
    int status = 0;

    for (uint32_t i = 0; i < list->files.count && status == 0; i++) {
        const char *path = list->files.items[i].path;

        if (input_read_or_skip(path, loop->cut, &test, loop->notices))
            status = loop->visit(loop->context, path, case_view(&test), error);
        else
            loop->skipped++;
        loop->visited += status == 0;
    }
    case_free(&test);
    return MIN(status, 0);
}

int input_paths_replay(const string_array *paths, struct replay_loop *loop, struct error *error)
{
    struct input_files list = {0};
    int status = input_files_add_all(&list, paths, error);

    if (status == 0 && !list.files.count)
        status = error_set(error, "there is no input file in %s", paths->items[0]);
    if (status == 0)
        status = input_files_replay(&list, loop, error);
    if (status == 0 && loop->skipped)
        status =
            error_set(error, "%u of %u inputs could not be read", loop->skipped, list.files.count);
    input_files_free(&list);
    return status;
}
