#include "fuzzer/store/store.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

void store_init(struct store *store, const char *root, const char *corpus)
{
    *store = (struct store){
        .root = string_copy(root),
        .corpus = corpus ? string_copy(corpus) : path_join(root, "corpus"),
        .findings = path_join(root, "findings"),
        .staging = path_join(root, ".staging"),
    };
}

/* A killed run leaves its last file half written. Newer ones may be another worker's. */
static void clear_staging(const struct store *store)
{
    const time_t stale_seconds = 600;
    string_array names = {0};
    struct error ignored;

    folder_list(store->staging, &names, &ignored);
    array_each(name, &names) {
        char *path = path_join(store->staging, *name);
        struct stat status;

        if (lstat(path, &status) == 0 && status.st_mtime < time(NULL) - stale_seconds)
            folder_remove(path);
        free(path);
    }
    string_array_free(&names);
}

int store_create(const struct store *store, struct error *error)
{
    const char *folders[] = {store->root, store->corpus, store->findings, store->staging};

    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        if (folder_create(folders[i], error) < 0 ||
            (access(folders[i], W_OK | X_OK) < 0 &&
             error_errno(error, "cannot write to the folder %s", folders[i])))
            return error_set(error, "%s\nChoose a folder that you can write to, with -o.",
                             error->message);
    }
    clear_staging(store);
    return 0;
}

void store_free(struct store *store)
{
    free(store->root);
    free(store->corpus);
    free(store->findings);
    free(store->staging);
    *store = (struct store){0};
}

int store_save_case(const struct store *store, struct test_case test, struct error *error)
{
    char name[HASH_NAME_SIZE];

    case_name(test, name);

    char *path = path_join(store->corpus, name);
    /* A corpus that lies elsewhere may be on another file system. */
    const char *staging = path_below(store->corpus, store->root) ? store->staging : NULL;
    int status = file_exists(path) ? 0 : case_write(path, staging, test, error);

    free(path);
    return status;
}

int store_save_json(const struct store *store, const char *name, json_t *value, struct error *error)
{
    char *path = path_join(store->root, name);
    int status = json_save(path, store->staging, value, error);

    free(path);
    return status;
}

int store_load_json(const struct store *store, const char *name, json_t **value,
                    struct error *error)
{
    char *path = path_join(store->root, name);
    bool exists = file_exists(path);

    *value = exists
                 ? json_load_versioned(path, "a file of a Gimlet campaign", CAMPAIGN_FORMAT, error)
                 : NULL;
    free(path);
    return exists && !*value ? -1 : 0;
}
