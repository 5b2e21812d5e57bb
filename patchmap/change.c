#include "patchmap/change.h"

#include <git2.h>
#include <stdlib.h>

#include "common/file.h"

static int git_failure(struct error *error, const char *what, const char *name, const char *remedy)
{
    const git_error *cause = git_error_last();

    return error_set(error, "%s %s: %s\n%s", what, name, cause ? cause->message : "unknown",
                     remedy);
}

static int add_line(const git_diff_delta *delta, const git_diff_hunk *hunk,
                    const git_diff_line *line, void *context)
{
    struct change *change = context;
    struct changed_file *file = &change->files.items[change->files.count - 1];

    (void)delta, (void)line;
    if (file->hunks.count &&
        file->hunks.items[file->hunks.count - 1].removed.first == (uint32_t)hunk->old_start)
        return 0;
    array_push(&file->hunks, {{(uint32_t)hunk->old_start, (uint32_t)hunk->old_lines},
                              {(uint32_t)hunk->new_start, (uint32_t)hunk->new_lines}});
    return 0;
}

static int add_file(const git_diff_delta *delta, float progress, void *context)
{
    struct change *change = context;

    (void)progress;
    array_push(&change->files, {.path = string_copy(delta->new_file.path)});
    return 0;
}

static int diff_revisions(git_repository *repository, const char *name, git_diff **diff)
{
    git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION};
    git_object *old = NULL, *new = NULL;
    git_commit *parent = NULL;
    git_revspec spec = {0};
    int status = git_revparse(&spec, repository, name);

    options.context_lines = 0;
    if (status == 0 && !spec.to && git_commit_parent(&parent, (git_commit *)spec.from, 0) == 0)
        status = git_object_peel(&old, (git_object *)parent, GIT_OBJECT_TREE);
    if (status == 0 && spec.to)
        status = git_object_peel(&old, spec.from, GIT_OBJECT_TREE);
    if (status == 0)
        status = git_object_peel(&new, spec.to ? spec.to : spec.from, GIT_OBJECT_TREE);
    if (status == 0)
        status =
            git_diff_tree_to_tree(diff, repository, (git_tree *)old, (git_tree *)new, &options);
    git_commit_free(parent);
    git_object_free(old);
    git_object_free(new);
    git_object_free(spec.from);
    git_object_free(spec.to);
    return status;
}

struct change *change_load(const char *name, const char *repository_path, struct error *error)
{
    struct change *change = memory_zeroed(1, sizeof *change);
    const char *start = repository_path ? repository_path : ".";
    git_repository *repository = NULL;
    git_diff *diff = NULL;
    int status = 0;

    git_libgit2_init();
    change->name = string_copy(name);
    if (git_repository_open_ext(&repository, start, 0, NULL) < 0)
        status = git_failure(error, "no repository around", start, "Name one with --repo.");
    else if (diff_revisions(repository, name, &diff) < 0)
        status = git_failure(error, "cannot read the change", name, "Name a commit or a range.");
    else if (git_diff_foreach(diff, add_file, NULL, NULL, add_line, change) < 0)
        status = git_failure(error, "cannot read the change", name, "Check the repository.");
    if (status == 0 && git_repository_workdir(repository))
        change->root = path_absolute(git_repository_workdir(repository));
    git_diff_free(diff);
    git_repository_free(repository);
    git_libgit2_shutdown();
    if (status == 0)
        return change;
    change_free(change);
    return NULL;
}

void change_free(struct change *change)
{
    if (!change)
        return;
    array_each(file, &change->files) {
        free(file->path);
        array_free(&file->hunks);
    }
    array_free(&change->files);
    free(change->name);
    free(change->root);
    free(change);
}
