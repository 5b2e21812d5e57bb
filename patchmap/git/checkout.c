#include "patchmap/git/checkout.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/git/command.h"
#include "patchmap/git/index.h"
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

/* `context` is the caller's own. */
typedef int submodule_visitor(const char *root, const char *name, const char *commit,
                              const char *context, struct error *error);

/* Visits the submodules of an index that are checked out below `root`. */
static int visit_submodules(git_repository *repository, const char *root, submodule_visitor *visit,
                            const char *context, struct error *error)
{
    git_index *index = repository_index(repository, error);
    int status = index ? 0 : -1;

    for (size_t i = 0; status == 0 && i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);

        if (entry->mode != GIT_FILEMODE_COMMIT)
            continue;

        char *marker = string_format("%s/%s/.git", root, entry->path), commit[COMMIT_NAME_SIZE];

        if (file_exists(marker))
            status = visit(root, entry->path, git_oid_tostr(commit, sizeof commit, &entry->id),
                           context, error);
        free(marker);
    }
    git_index_free(index);
    return status;
}

static int check_submodule(const char *root, const char *name, const char *commit,
                           const char *context, struct error *error)
{
    char *folder = path_join(root, name), found[COMMIT_NAME_SIZE], fork[COMMIT_NAME_SIZE];
    int status = checkout_find_base(folder, "HEAD", found, fork, error);

    (void)context;
    if (status == 0 && strcmp(found, commit) != 0)
        status = error_set(error,
                           "the submodule %s is checked out at %.12s, but %.12s is recorded\n"
                           "Run git submodule update --recursive, or record it with git add.",
                           name, found, commit);
    if (status == 0)
        status = checkout_check_submodules(folder, error);
    free(folder);
    return status;
}

int checkout_check_submodules(const char *root, struct error *error)
{
    git_repository *repository = repository_open(root, error);
    int status = repository ? visit_submodules(repository, root, check_submodule, NULL, error) : -1;

    repository_close(repository);
    return status;
}

static int add_submodule(const char *root, const char *name, const char *commit, const char *folder,
                         struct error *error)
{
    char *from = path_join(root, name), *to = path_join(folder, name);
    int status = checkout_create(from, commit, to, error);

    free(from);
    free(to);
    return status;
}

/* Only git runs the filters that the original configures, such as that of Git LFS. */
static int write_files(git_repository *original, const char *commit, const char *folder,
                       struct error *error)
{
    char *tree = path_absolute(folder), *index = path_join(tree, ".git/index");
    const char *const arguments[] = {"-c",          "core.sparseCheckout=false",
                                     "-c",          "core.splitIndex=false",
                                     "-c",          "core.fsmonitor=false",
                                     "-c",          "index.sparse=false",
                                     "--work-tree", tree,
                                     "read-tree",   "--no-recurse-submodules",
                                     "--reset",     "-u",
                                     commit,        NULL};
    struct buffer output = {0};
    int status = git_command_run(original, index, arguments, &output, error);

    if (status < 0)
        error_format(error, "cannot check out %s of %s: %s", commit,
                     git_repository_workdir(original), error->message);
    buffer_free(&output);
    free(index);
    free(tree);
    return status;
}

static int fill(git_repository *original, const char *commit, const char *folder,
                struct error *error);

struct filling {
    git_repository *original;
    git_index *index; /* the original's */
    const char *folder;
    struct error *error;
};

/* Git keeps the repository of a submodule that has since been moved or removed, under its name. */
static int add_if_former(git_submodule *submodule, const char *name, void *context)
{
    const struct filling *filling = context;
    const char *path = git_submodule_path(submodule);
    const git_index_entry *entry = git_index_get_bypath(filling->index, path, 0);
    const git_oid *id = git_submodule_index_id(submodule);

    if (!id || (entry && entry->mode == GIT_FILEMODE_COMMIT))
        return 0;

    char *store = string_format("%smodules/%s", git_repository_path(filling->original), name);
    char *to = path_join(filling->folder, path), commit[COMMIT_NAME_SIZE];
    git_repository *kept = NULL;
    git_commit *found = NULL;
    bool failed = git_repository_open_bare(&kept, store) == 0 &&
                  git_commit_lookup(&found, kept, id) == 0 &&
                  git_repository_set_workdir(kept, to, false) == 0 &&
                  (borrow_objects(kept, to, filling->error) < 0 ||
                   fill(kept, git_oid_tostr(commit, sizeof commit, id), to, filling->error) < 0);

    git_commit_free(found);
    git_repository_free(kept);
    free(to);
    free(store);
    return failed;
}

/* A .gitmodules that cannot be read only means that there are none. */
static int add_former_submodules(git_repository *original, git_repository *scratch,
                                 const char *folder, struct error *error)
{
    struct filling filling = {original, repository_index(original, error), folder, error};
    bool failed = !filling.index || git_submodule_foreach(scratch, add_if_former, &filling) > 0;

    git_index_free(filling.index);
    return failed ? -1 : 0;
}

static int fill(git_repository *original, const char *commit, const char *folder,
                struct error *error)
{
    if (write_files(original, commit, folder, error) < 0 ||
        write_git_file(folder, "HEAD", text_bytes(commit), error) < 0)
        return -1;

    git_repository *scratch = repository_open(folder, error);
    int status = scratch ? visit_submodules(scratch, git_repository_workdir(original),
                                            add_submodule, folder, error)
                         : -1;

    if (status == 0)
        status = add_former_submodules(original, scratch, folder, error);
    repository_close(scratch);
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
