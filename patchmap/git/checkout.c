#include "patchmap/git/checkout.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/git/repository.h"

int checkout_find_base(const char *start, const char *revision, char named[COMMIT_NAME_SIZE],
                       char fork[COMMIT_NAME_SIZE], struct error *error)
{
    git_repository *repository = repository_open(start, error);
    git_oid theirs, head, common;
    bool failed = !repository || repository_resolve(repository, revision, &theirs, error) < 0 ||
                  repository_resolve(repository, "HEAD", &head, error) < 0 ||
                  repository_merge_base(repository, &theirs, &head, &common, error) < 0;

    if (!failed) {
        git_oid_tostr(named, COMMIT_NAME_SIZE, &theirs);
        git_oid_tostr(fork, COMMIT_NAME_SIZE, &common);
    }
    repository_close(repository);
    return failed ? -1 : 0;
}

static int write_git_file(const char *folder, const char *name, struct bytes content,
                          struct error *error)
{
    char *path = string_format("%s/.git/%s", folder, name);
    int status = file_replace(path, NULL, content, error);

    free(path);
    return status;
}

/* A build may ask git about its tree, so the tree gets a repository, but one with no references. */
static int borrow_objects(git_repository *original, const char *folder, struct error *error)
{
    char *objects = string_format("%sobjects\n", git_repository_commondir(original));
    char *shallow = path_join(git_repository_commondir(original), "shallow");
    git_repository *fresh = NULL;
    struct buffer boundary = {0};
    int status =
        git_repository_init(&fresh, folder, false) < 0
            ? repository_failure(original, "cannot make a scratch repository",
                                 "Set TMPDIR to a folder that you can write to.", error)
            : write_git_file(folder, "objects/info/alternates", text_bytes(objects), error);

    if (status == 0 && file_exists(shallow))
        status = file_read(shallow, SIZE_MAX - 1, &boundary, error) < 0
                     ? -1
                     : write_git_file(folder, "shallow", buffer_bytes(&boundary), error);
    git_repository_free(fresh);
    buffer_free(&boundary);
    free(shallow);
    free(objects);
    return status;
}

static int add_submodules(git_index *index, const char *root, const char *folder,
                          struct error *error)
{
    int status = 0;

    for (size_t i = 0; status == 0 && i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);

        if (entry->mode != GIT_FILEMODE_COMMIT)
            continue;

        char *from = path_join(root, entry->path), *to = path_join(folder, entry->path);
        char *marker = path_join(from, ".git"), commit[COMMIT_NAME_SIZE];

        if (file_exists(marker))
            status =
                checkout_create(from, git_oid_tostr(commit, sizeof commit, &entry->id), to, error);
        free(marker);
        free(from);
        free(to);
    }
    return status;
}

static int fill(git_repository *original, const char *commit, const char *folder,
                struct error *error)
{
    const git_checkout_options options = {.version = GIT_CHECKOUT_OPTIONS_VERSION,
                                          .checkout_strategy = GIT_CHECKOUT_FORCE};
    git_repository *scratch = NULL;
    git_index *index = NULL;
    git_oid id;
    int status;

    if (git_repository_open(&scratch, folder) < 0 || git_oid_fromstr(&id, commit) < 0 ||
        git_repository_set_head_detached(scratch, &id) < 0 ||
        git_checkout_head(scratch, &options) < 0 || git_repository_index(&index, scratch) < 0) {
        char *what =
            string_format("cannot check out %s of %s", commit, git_repository_workdir(original));

        status = repository_failure(original, what, "Fetch that commit, or clone without --filter.",
                                    error);
        free(what);
    } else {
        status = add_submodules(index, git_repository_workdir(original), folder, error);
    }
    git_index_free(index);
    git_repository_free(scratch);
    return status;
}

int checkout_create(const char *root, const char *commit, const char *folder, struct error *error)
{
    git_repository *original = repository_open(root, error);
    bool failed = !original || borrow_objects(original, folder, error) < 0 ||
                  fill(original, commit, folder, error) < 0;

    repository_close(original);
    return failed ? -1 : 0;
}
