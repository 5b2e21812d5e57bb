/* The base: a revision, another tree, or this tree without some patches. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/base_guess.h"
#include "ci/project/tree/compare.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/tree/patches.h"
#include "ci/project/workspace.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/git/checkout.h"
#include "patchmap/load.h"

/* A build that is not kept leaves nothing behind, and must not find the user's repository above. */
static int make_scratch(struct project *project, struct error *error)
{
    struct workspace *workspace = project->workspace;
    struct build *base = &workspace->builds[REVISION_BASE];
    const char *parent = getenv("TMPDIR"), *name = path_base(project->options.root);
    char *path = base->is_kept
                     ? path_join(workspace->folder, "staged")
                     : path_join(parent && *parent ? parent : "/tmp", "gimlet-base-XXXXXX");

    if (base->is_kept)
        folder_remove(path);
    if (base->is_kept || mkdtemp(path)) {
        workspace->scratch = path_absolute(path);
        workspace->staged = string_format("%s/tree/%s", workspace->scratch, *name ? name : "root");
        base->root = base->is_kept ? base->root : string_copy(workspace->staged);
        project->roots[REVISION_BASE] = base->root;
    } else {
        error_format_errno(error, "cannot create the folder %s", path);
        error_format(error, "%s\nSet TMPDIR to a folder that you can write to.", error->message);
    }
    free(path);
    return workspace->scratch ? 0 : -1;
}

static int compare_with(struct project *project, const char *revision, const char *commit,
                        struct error *error)
{
    char *range = string_format("%s.." WORK_TREE, commit);

    free(project->base_name);
    project->base_name = string_copy(commit);
    change_free(project->change);
    project->change = change_load(range, project->options.root, error);
    free(range);
    if (!project->change)
        return -1;
    free(project->change->name);
    project->change->name = string_format("the change since %s", revision);
    return 0;
}

static bool is_head(const struct project *project, const char *commit)
{
    char head[COMMIT_NAME_SIZE], fork[COMMIT_NAME_SIZE];

    return checkout_find_base(project->options.root, "HEAD", head, fork, &(struct error){0}) == 0 &&
           strcmp(head, commit) == 0;
}

/* What others have added to the base since the branch left it is no part of the change. */
static int use_revision(struct project *project, const char *revision, struct error *error)
{
    char named[COMMIT_NAME_SIZE], fork[COMMIT_NAME_SIZE];

    if (checkout_find_base(project->options.root, revision, named, fork, error) < 0 ||
        checkout_check_submodules(project->options.root, error) < 0 ||
        compare_with(project, revision, fork, error) < 0)
        return -1;
    if (!project->change->files.count && is_head(project, named))
        return error_set(error,
                         "the base, %s, is the head itself, so there is no change to test\n"
                         "To test the last commit, use --base HEAD~1.",
                         revision);
    if (!project->change->files.count && strcmp(named, fork) != 0) {
        notice(&project->options.notices,
               "%s is ahead of this tree, so the change is what going back from it undoes",
               revision);
        if (compare_with(project, revision, named, error) < 0)
            return -1;
    }
    project->workspace->commit = string_copy(project->base_name);
    return 0;
}

static int guess_revision(struct project *project, struct error *error)
{
    struct base_guess guess;
    int status = base_guess(project->options.root, &guess, error);

    if (status == 0) {
        notice(&project->options.notices, "the base is %s, %s", guess.revision, guess.reason);
        status = use_revision(project, guess.revision, error);
    }
    free(guess.revision);
    return status;
}

/* Takes over `name`. */
static int compare_with_staged(struct project *project, char *name, struct error *error)
{
    struct workspace *workspace = project->workspace;
    struct tree old;
    int status = tree_open_whole(&old, workspace->staged, error);

    project->base_name = name;
    project->change = trees_compare(&old, &workspace->tree);
    project->change->name = string_format("the change from %s", name);
    project->change->pinned = path_join(workspace->folder, "change.diff");
    tree_close(&old);
    if (status == 0 && !project->change->files.count)
        return error_set(
            error, "the base, %s, is the same as this tree, so there is no change to test", name);
    return status < 0 ? -1 : change_save(project->change, project->change->pinned, error);
}

/* The base may lie inside the head, as after unpacking the old tarball there. */
static void leave_out(struct tree *tree, const char *folder)
{
    const char *inside = path_below(folder, tree->root);
    uint32_t kept = 0;

    array_each(path, &tree->files)
        if (inside && path_below(*path, inside))
            free(*path);
        else
            tree->files.items[kept++] = *path;
    tree->files.count = kept;
}

static int use_folder(struct project *project, const char *folder, struct error *error)
{
    struct tree old = {0};

    if (!folder_exists(folder))
        return error_set(error,
                         "there is no folder %s\nUnpack the base's sources, and name their "
                         "top folder after --base-dir.",
                         folder);

    bool failed = tree_open(&old, folder, NULL, error) < 0 ||
                  tree_copy(&old, project->workspace->staged, error) < 0;

    leave_out(&project->workspace->tree, old.root);
    tree_close(&old);
    return failed ? -1 : compare_with_staged(project, string_copy(folder), error);
}

/* The patches are named in the order in which they were applied. */
static int use_patches(struct project *project, const string_array *patches, struct error *error)
{
    const char *staged = project->workspace->staged;

    if (tree_copy(&project->workspace->tree, staged, error) < 0)
        return -1;
    for (uint32_t i = patches->count; i--;)
        if (patch_reverse(patches->items[i], staged, error) < 0)
            return -1;
    return compare_with_staged(project,
                               string_format("this tree without %s%s", path_base(patches->items[0]),
                                             patches->count > 1 ? " and more" : ""),
                               error);
}

static int use_top_patch(struct project *project, const char *patch, struct error *error)
{
    const char *staged = project->workspace->staged;
    char *next = quilt_next_patch(project->options.root);

    notice(&project->options.notices, "the change is quilt's top patch, %s", path_base(patch));
    if (next)
        notice(&project->options.notices,
               "%s is in the series but not applied, so it is not tested\n"
               "To test it, run quilt push or dpkg-source --before-build . first.",
               next);
    free(next);

    int popped = tree_copy(&project->workspace->tree, staged, error) < 0
                     ? -1
                     : quilt_pop(project->options.root, staged, error);

    if (popped < 0 || (!popped && patch_reverse(patch, staged, error) < 0))
        return -1;
    return compare_with_staged(project, string_format("this tree without %s", path_base(patch)),
                               error);
}

/* A package may be kept in git, where its commits say more, or have been committed whole, once. */
static int guess(struct project *project, struct error *error)
{
    const char *root = project->options.root;
    char *patch = quilt_top_patch(root);
    int status =
        exists_below(root, ".git")
            ? guess_revision(project, error)
            : error_set(error,
                        "there is no base to compare with: %s is in no git repository, and "
                        "has no quilt patch applied\nName the old sources with --base-dir "
                        "DIR or a patch with --base-without PATCH, or " ADD_TO_CONFIG
                        "base-dir = DIR",
                        root);

    if (status < 0 && patch && !project->change)
        status = use_top_patch(project, patch, error);
    free(patch);
    return status;
}

/* NULL if it is not in the tree. The caller frees the result. */
static char *carried_path(const struct project *project, const char *name)
{
    const char *root = project->options.root;
    char *joined = *name == '/' ? string_copy(name) : path_join(root, name);
    char *resolved = path_absolute(joined);
    char *path = file_exists(resolved) && path_below(resolved, root)
                     ? string_copy(path_below(resolved, root))
                     : NULL;

    free(resolved);
    free(joined);
    return path;
}

static int add_carried(const struct project *project, struct tree *tree, struct error *error)
{
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < project->options.carried.count; i++) {
        const char *name = project->options.carried.items[i];
        char *path = carried_path(project, name);

        status = path
                     ? tree_add(tree, path, error)
                     : error_set(error,
                                 "the repository has no %s to carry\nName it relative to the root.",
                                 name);
        free(path);
    }
    return status;
}

int base_choose(struct project *project, struct error *error)
{
    const struct project_options *options = &project->options;
    struct workspace *workspace = project->workspace;

    if (make_scratch(project, error) < 0)
        return -1;

    int status = options->base_folder ? use_folder(project, options->base_folder, error)
                 : options->reversed_patches.count
                     ? use_patches(project, &options->reversed_patches, error)
                 : options->base && !revision_is_zeros(options->base)
                     ? use_revision(project, options->base, error)
                     : guess(project, error);

    /* What git ignores reaches the head's copy this way too. A build in place may yet make it. */
    return status < 0 || !workspace->builds[REVISION_HEAD].is_kept
               ? status
               : add_carried(project, &workspace->tree, error);
}

static bool is_beside_harness(const struct workspace *workspace, const char *path)
{
    array_each(source, &workspace->harness_sources)
        if (strcmp(*source, path) == 0 || (path_is_source(path) && path_is_test(path) &&
                                           path_depth(path) == path_depth(*source) &&
                                           path_shared_depth(path, *source) == path_depth(path)))
            return true;
    return false;
}

/* A harness that is new would otherwise make every old bug that it finds look new too. */
static void add_new_harnesses(const struct workspace *workspace, struct tree *carried)
{
    array_each(path, &workspace->tree.files)
        if (is_beside_harness(workspace, *path) && !exists_below(workspace->staged, *path))
            array_push(&carried->files, string_copy(*path));
}

/* A link out of the tree, or an absolute one, does not lead from a checkout where it should. */
static void add_unchanged_links(const struct workspace *workspace, struct tree *carried)
{
    array_each(path, &workspace->tree.files) {
        char *own = path_join(carried->root, *path), *staged = path_join(workspace->staged, *path);
        char text[PATH_MAX] = "", old_text[PATH_MAX] = "";

        if (readlink(own, text, sizeof text - 1) > 0 &&
            readlink(staged, old_text, sizeof old_text - 1) > 0 && strcmp(text, old_text) == 0)
            array_push(&carried->files, string_copy(*path));
        free(staged);
        free(own);
    }
}

int base_stage(const struct project *project, struct error *error)
{
    const struct workspace *workspace = project->workspace;
    struct tree carried = {.root = string_copy(project->options.root)};
    int status = workspace->commit
                     ? checkout_create(carried.root, workspace->commit, workspace->staged, error)
                     : 0;

    add_new_harnesses(workspace, &carried);
    if (workspace->builds[REVISION_BASE].is_kept)
        add_unchanged_links(workspace, &carried);
    if (status == 0)
        status = add_carried(project, &carried, error);
    for (uint32_t i = 0; status == 0 && i < carried.files.count; i++)
        status = tree_copy_file(&carried, carried.files.items[i], workspace->staged, NULL, error);
    tree_close(&carried);
    return status;
}
