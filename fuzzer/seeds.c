#include "fuzzer/seeds.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/file.h"
#include "common/hash.h"
#include "common/protocol.h"
#include "common/text.h"

enum {
    DEPTH_LIMIT = 64
};

static int add(struct seeds *seeds, const char *path, const struct stat *status, int depth,
               struct error *error);

static int add_children(struct seeds *seeds, const char *folder, int depth, struct error *error)
{
    string_array names = {0};
    int result = depth > DEPTH_LIMIT ? error_set(error, "%s is nested past the limit of %d folders",
                                                 folder, DEPTH_LIMIT)
                                     : folder_list(folder, &names, error);

    for (uint32_t i = 0; i < names.count && result == 0; i++) {
        const char *name = names.items[i];
        char *path = path_join(folder, name);
        struct stat status;

        /* A dangling link is no input, nor is a file that Gimlet is still writing. */
        if (stat(path, &status) == 0 && !(name[0] == '.' && S_ISDIR(status.st_mode)) &&
            !text_starts_with(name, ".gimlet-"))
            result = add(seeds, path, &status, depth + 1, error);
        free(path);
    }
    string_array_free(&names);
    return result;
}

static int add(struct seeds *seeds, const char *path, const struct stat *status, int depth,
               struct error *error)
{
    if (!table_add(&seeds->visited, hash_combine(hash_combine(0, status->st_dev), status->st_ino)))
        return 0;
    if (S_ISDIR(status->st_mode))
        return add_children(seeds, path, depth, error);
    if (!S_ISREG(status->st_mode))
        return 0;
    if (seeds->files.count == CORPUS_LIMIT)
        return error_set(error, "%s takes the inputs past the limit of %d files", path,
                         CORPUS_LIMIT);
    array_push(&seeds->files, {string_copy(path), (uint64_t)status->st_size});
    return 0;
}

int seeds_add(struct seeds *seeds, const char *path, struct error *error)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return error_errno(error, "cannot read inputs from %s", path);
    return add(seeds, path, &status, 0, error);
}

static int by_size(const void *a, const void *b)
{
    const struct seed *first = a, *second = b;

    return first->size != second->size ? ORDER(first->size, second->size)
                                       : strcmp(first->path, second->path);
}

void seeds_sort(struct seeds *seeds)
{
    array_sort(&seeds->files, by_size);
}

void seeds_free(struct seeds *seeds)
{
    array_each(seed, &seeds->files)
        free(seed->path);
    array_free(&seeds->files);
    table_free(&seeds->visited);
}
