#include "ci/project/tree/mirror.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/table.h"

enum {
    HASH_DIGITS = HASH_NAME_SIZE - 1
};

/* Times are no guide: a checkout renews them all, and a quick edit may renew none. */
static int hash_file(const char *path, char hash[HASH_NAME_SIZE], struct error *error)
{
    struct buffer content = {0};
    struct stat status = {0};
    char target[PATH_MAX];
    ssize_t target_size = readlink(path, target, sizeof target);

    lstat(path, &status);
    if (target_size > 0)
        buffer_append(&content, target, (size_t)target_size);

    bool failed = target_size <= 0 && file_read(path, TREE_FILE_LIMIT, &content, error) < 0;

    buffer_printf(&content, "%o", status.st_mode & (S_IFMT | S_IXUSR));
    hash_name(content.data, content.size, hash);
    buffer_free(&content);
    return failed ? -1 : 0;
}

/* The manifest may come from a cache that others can write, and what it lists gets removed. */
static bool stays_inside(const char *path)
{
    return !path_fits(path, "/* . .. ../* */.. */../*");
}

static void read_manifest(struct mirror_plan *plan, const struct tree *tree, struct bytes manifest,
                          struct table *entries)
{
    for (const uint8_t *end; manifest.size && (end = memchr(manifest.data, 0, manifest.size));) {
        const char *entry = (const char *)manifest.data, *path = entry + HASH_DIGITS;
        size_t size = (size_t)(end - manifest.data);

        table_add(entries, hash_text(entry));
        if (size > HASH_DIGITS && !tree_has(tree, path) && stays_inside(path))
            array_push(&plan->removed, string_copy(path));
        manifest = (struct bytes){end + 1, manifest.size - size - 1};
    }
}

int mirror_plan(struct mirror_plan *plan, const struct tree *tree, struct bytes old_manifest,
                struct error *error)
{
    struct table known = {0};
    int status = 0;

    read_manifest(plan, tree, old_manifest, &known);
    for (uint32_t i = 0; status == 0 && i < tree->files.count; i++) {
        char *path = path_join(tree->root, tree->files.items[i]), hash[HASH_NAME_SIZE];

        status = hash_file(path, hash, error);

        char *entry = string_format("%s%s", hash, tree->files.items[i]);

        if (table_get(&known, hash_text(entry)) == NONE)
            array_push(&plan->changed, string_copy(tree->files.items[i]));
        buffer_append(&plan->manifest, entry, strlen(entry) + 1);
        free(entry);
        free(path);
    }
    table_free(&known);
    return status;
}

int mirror_apply(const struct mirror_plan *plan, const struct tree *tree, const char *copy,
                 struct error *error)
{
    array_each(path, &plan->removed)
        remove_below(copy, *path);
    array_each(path, &plan->changed)
        if (tree_copy_file(tree, *path, copy, NULL, error) < 0)
            return -1;
    return tree_copy_empty_folders(tree, copy, error);
}

void mirror_plan_free(struct mirror_plan *plan)
{
    string_array_free(&plan->changed);
    string_array_free(&plan->removed);
    buffer_free(&plan->manifest);
}
