#include "miner/walk.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/hash.h"
#include "common/text.h"

enum {
    DEPTH_LIMIT = 64
};

static int enter(struct walk *walk, const char *path, const struct stat *status,
                 struct error *error)
{
    if (!table_add(&walk->visited, hash_combine(hash_combine(0, status->st_dev), status->st_ino)))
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
static int visit(struct walk *walk, const char *path, bool is_root, struct error *error)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return is_root ? error_errno(error, "cannot read inputs from %s", path) : 0;
    if (S_ISDIR(status.st_mode))
        return is_root || path_base(path)[0] != '.' ? enter(walk, path, &status, error) : 0;
    return S_ISREG(status.st_mode) && !text_starts_with(path_base(path), ".gimlet-");
}

int walk_next(struct walk *walk, char **path, struct error *error)
{
    for (;;) {
        char *entry = next_entry(walk);

        if (!entry && walk->next_root == walk->roots->count)
            return 0;
        *path = entry ? entry : string_copy(walk->roots->items[walk->next_root++]);

        int found = visit(walk, *path, !entry, error);

        if (found > 0)
            return 1;
        free(*path);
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
