#include "patchmap/git/repository.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/table.h"

static const char *last_cause(void)
{
    const git_error *cause = git_error_last();

    return cause ? cause->message : "unknown cause";
}

static const char *remedy_for_opening(int status)
{
    if (status == GIT_EOWNER)
        return "If you trust it, run: git config --global --add safe.directory ITS_PATH";
    if (strstr(last_cause(), "objectformat") || strstr(last_cause(), "object format"))
        return "It names its objects by SHA-256, which libgit2 cannot read. Give the change as a\n"
               "diff file, or the base as a folder with --base-dir.";
    if (strstr(last_cause(), "refstorage"))
        return "It keeps its references in a reftable, which libgit2 cannot read. Run\n"
               "git refs migrate --ref-format=files, or give the base as a folder with --base-dir.";
    return "Name one with --repo.";
}

/* Extensions that change nothing for a reader of commits. Sparse and partial clones set them. */
static void allow_extensions(void)
{
    const char *names[] = {"worktreeconfig", "partialclone", "preciousobjects"};

    git_libgit2_opts(GIT_OPT_SET_EXTENSIONS, names, COUNT_OF(names));
}

git_repository *repository_open(const char *start, struct error *error)
{
    git_repository *repository = NULL;

    git_libgit2_init();
    allow_extensions();

    int status = git_repository_open_ext(&repository, start, GIT_REPOSITORY_OPEN_CROSS_FS, NULL);

    if (status == 0)
        return repository;
    error_format(error, "cannot open a git repository around %s: %s\n%s", start, last_cause(),
                 remedy_for_opening(status));
    git_libgit2_shutdown();
    return NULL;
}

void repository_close(git_repository *repository)
{
    if (!repository)
        return;
    git_repository_free(repository);
    git_libgit2_shutdown();
}

char *repository_root(const char *start)
{
    struct error ignored;
    git_repository *repository = repository_open(start, &ignored);
    const char *work_tree = repository ? git_repository_workdir(repository) : NULL;
    char *root = work_tree ? path_absolute(work_tree) : NULL;

    repository_close(repository);
    return root;
}

int repository_failure(git_repository *repository, const char *what, const char *remedy,
                       struct error *error)
{
    error_format(error, "%s: %s", what, last_cause());
    if (git_repository_is_shallow(repository) == 1)
        remedy = "This is a shallow clone. Fetch the history with git fetch --unshallow, or set\n"
                 "fetch-depth: 0 in GitHub Actions or GIT_DEPTH: 0 in GitLab.";
    return error_set(error, "%s\n%s", error->message, remedy);
}

int repository_resolve(git_repository *repository, const char *revision, git_oid *commit,
                       struct error *error)
{
    git_object *object = NULL, *peeled = NULL;
    int status = 0;

    if (git_revparse_single(&object, repository, revision) < 0 ||
        git_object_peel(&peeled, object, GIT_OBJECT_COMMIT) < 0) {
        char *what = string_format("cannot find the commit '%s'", revision);

        status = repository_failure(
            repository, what, "Check the name with git log, or fetch it with git fetch.", error);
        free(what);
    } else {
        *commit = *git_object_id(peeled);
    }
    git_object_free(peeled);
    git_object_free(object);
    return status;
}

/* Adds the ancestors that the clone has to `seen`, nearest first, until one is in `goals`. */
static bool walk_history(git_repository *repository, const git_oid *start, struct table *seen,
                         const struct table *goals, git_oid *found)
{
    ARRAY(git_oid) queue = {0};
    bool arrived = false;

    array_push(&queue, *start);
    for (uint32_t i = 0; i < queue.count && !arrived; i++) {
        uint64_t key = hash_bytes(&queue.items[i], sizeof *queue.items);
        git_commit *commit;

        if (!table_add(seen, key) || git_commit_lookup(&commit, repository, &queue.items[i]) < 0)
            continue;
        *found = queue.items[i];
        arrived = table_get(goals, key) != NONE;
        for (unsigned parent = 0; parent < git_commit_parentcount(commit); parent++)
            array_push(&queue, *git_commit_parent_id(commit, parent));
        git_commit_free(commit);
    }
    array_free(&queue);
    return arrived;
}

/* Before version 1.7, libgit2's own search fails at the first parent that a clone lacks. */
static bool shallow_merge_base(git_repository *repository, const git_oid *one, const git_oid *other,
                               git_oid *base)
{
    struct table of_one = {0}, of_other = {0};

    walk_history(repository, one, &of_one, &of_other, base);

    bool found = walk_history(repository, other, &of_other, &of_one, base);

    table_free(&of_one);
    table_free(&of_other);
    return found;
}

int repository_merge_base(git_repository *repository, const git_oid *one, const git_oid *other,
                          git_oid *base, struct error *error)
{
    if (git_merge_base(base, repository, one, other) == 0 ||
        shallow_merge_base(repository, one, other, base))
        return 0;
    return repository_failure(repository, "cannot find where the two commits' histories part",
                              "Name a commit of the same history.", error);
}
