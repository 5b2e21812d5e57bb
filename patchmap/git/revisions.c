#include "patchmap/git/revisions.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "patchmap/git/command.h"
#include "patchmap/git/index.h"

/* A zero `old` is the empty tree before a first commit, and a zero `new` is the work tree. */
struct span {
    git_oid old, new;
};

static int resolve_end(git_repository *repository, const char *name, git_oid *commit,
                       struct error *error)
{
    bool is_head = !*name || strcmp(name, WORK_TREE) == 0;

    return repository_resolve(repository, is_head ? "HEAD" : name, commit, error);
}

static int resolve_range(git_repository *repository, const char *name, const char *dots,
                         struct span *span, struct error *error)
{
    bool from_merge_base = dots[2] == '.';
    const char *right = dots + 2 + from_merge_base;
    char *left = memory_copy(name, (size_t)(dots - name));
    git_oid start;
    int status = repository_resolve(repository, *left ? left : "HEAD", &start, error);

    free(left);
    if (status < 0 || resolve_end(repository, right, &span->new, error) < 0)
        return -1;
    span->old = start;
    if (from_merge_base &&
        repository_merge_base(repository, &start, &span->new, &span->old, error) < 0)
        return -1;
    if (strcmp(right, WORK_TREE) == 0)
        span->new = (git_oid){0};
    return 0;
}

/* From version 1.7, libgit2 hides the parents that a shallow clone lacks. The header names them. */
static git_oid first_parent(const git_commit *commit)
{
    git_buf name = {0};
    git_oid parent = {0};

    if (git_commit_parentcount(commit))
        return *git_commit_parent_id(commit, 0);
    if (git_commit_header_field(&name, commit, "parent") == 0)
        git_oid_fromstr(&parent, name.ptr);
    git_buf_dispose(&name);
    return parent;
}

static int resolve_span(git_repository *repository, const char *name, struct span *span,
                        struct error *error)
{
    const char *dots = strstr(name, "..");
    git_commit *commit;

    if (dots)
        return resolve_range(repository, name, dots, span, error);
    if (strcmp(name, WORK_TREE) == 0)
        return resolve_end(repository, name, &span->old, error);
    if (repository_resolve(repository, name, &span->new, error) < 0)
        return error_set(error, "there is no file '%s', and Gimlet %s", name, error->message);
    if (git_commit_lookup(&commit, repository, &span->new) < 0)
        return repository_failure(repository, "cannot read a commit", "Run git fsck.", error);
    span->old = first_parent(commit);
    git_commit_free(commit);
    return 0;
}

static int tree_of(git_repository *repository, const git_oid *id, git_tree **tree)
{
    git_commit *commit = NULL;

    if (git_oid_is_zero(id))
        return 0;

    int status = git_commit_lookup(&commit, repository, id);

    if (status == 0)
        status = git_commit_tree(tree, commit);
    git_commit_free(commit);
    return status;
}

/* Untracked folders are left out, since they are mostly a build's. */
static int compare_trees(git_repository *repository, const struct span *span, git_diff **diff)
{
    const git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
                                      .flags = GIT_DIFF_INCLUDE_UNTRACKED};
    const git_diff_find_options renames = {
        .version = GIT_DIFF_FIND_OPTIONS_VERSION,
        .flags = GIT_DIFF_FIND_RENAMES | GIT_DIFF_FIND_FOR_UNTRACKED,
    };
    git_tree *old = NULL, *new = NULL;
    int status = tree_of(repository, &span->old, &old);

    if (status == 0)
        status = tree_of(repository, &span->new, &new);
    if (status == 0)
        status = new ? git_diff_tree_to_tree(diff, repository, old, new, &options)
                     : git_diff_tree_to_workdir_with_index(diff, repository, old, &options);
    git_tree_free(old);
    git_tree_free(new);
    return status < 0 ? status : git_diff_find_similar(*diff, &renames);
}

static bool is_regular(const git_diff_file *file)
{
    return file->mode == GIT_FILEMODE_BLOB || file->mode == GIT_FILEMODE_BLOB_EXECUTABLE;
}

static void keep_if_text(struct buffer *text, const char *path)
{
    if (!path_is_source(path) && memchr(buffer_text(text), 0, text->size))
        buffer_free(text);
    lines_normalise(text);
}

static bool has_filter(git_repository *repository, const char *path)
{
    const char *filter = NULL;

    return git_attr_get(&filter, repository, GIT_ATTR_CHECK_FILE_THEN_INDEX, path, "filter") == 0 &&
           GIT_ATTR_HAS_VALUE(filter);
}

/* As a checkout would write it. Only git runs a repository's filters. */
static int read_filtered(git_repository *repository, const git_diff_file *file, struct buffer *text,
                         struct error *error)
{
    char name[GIT_OID_HEXSZ + 1];
    const char *const arguments[] = {"cat-file", "--filters", "--path", file->path, name, NULL};

    git_oid_tostr(name, sizeof name, &file->id);
    return git_command_run(repository, NULL, arguments, text, error);
}

static int read_blob(git_repository *repository, const git_diff_file *file, struct buffer *text,
                     struct error *error)
{
    git_blob *blob = NULL;
    int status = 0;

    if (!is_regular(file))
        return 0;
    if (path_is_source(file->path) && has_filter(repository, file->path))
        status = read_filtered(repository, file, text, error);
    else if (git_blob_lookup(&blob, repository, &file->id) < 0)
        status =
            repository_failure(repository, "cannot read a changed file",
                               "If this is a partial clone, clone it without --filter.", error);
    else if (git_blob_rawsize(blob) <= SOURCE_LIMIT)
        buffer_append(text, git_blob_rawcontent(blob), (size_t)git_blob_rawsize(blob));
    git_blob_free(blob);
    keep_if_text(text, file->path);
    return status;
}

static int read_work_file(const char *root, const git_diff_file *file, struct buffer *text,
                          struct error *error)
{
    if (!is_regular(file) || file->size > SOURCE_LIMIT)
        return 0;

    char *path = path_join(root, file->path);
    int status = file_read(path, SOURCE_LIMIT, text, error);

    free(path);
    keep_if_text(text, file->path);
    return status;
}

/* One repository's part of a change: the outermost one's, or a submodule's. */
struct part {
    struct change *change;
    git_repository *repository;
    const char *prefix; /* of its paths; empty or ending in a slash */
    struct span span;
    git_index *index; /* NULL in a bare repository */
};

static int add_part(struct part *part, struct error *error);

/* One that is not checked out is not built either, and one that is new has no old version. */
static int add_submodule(const struct part *outer, const git_diff_delta *delta, struct error *error)
{
    char *prefix = string_format("%s%s/", outer->prefix, delta->new_file.path);
    char *folder = path_join(outer->change->root, prefix), *marker = path_join(folder, ".git");
    struct part part = {outer->change, NULL, prefix,
                        .span = {delta->old_file.id, delta->new_file.id}};
    int status = 0;

    if (delta->old_file.mode != GIT_FILEMODE_COMMIT)
        part.span.old = (git_oid){0};
    if (git_oid_is_zero(&outer->span.new))
        part.span.new = (git_oid){0};
    if (file_exists(marker)) {
        part.repository = repository_open(folder, error);
        if (!part.repository || add_part(&part, error) < 0)
            status = error_set(error, "in the submodule %s: %s", prefix, error->message);
    }
    repository_close(part.repository);
    free(marker);
    free(folder);
    free(prefix);
    return status;
}

/* Whether the file on disk, once it has been through its filter, is the old one. */
static bool is_only_filtered(git_repository *repository, const git_diff_delta *delta)
{
    const char *const arguments[] = {"hash-object", "--", delta->new_file.path, NULL};
    struct buffer name = {0};
    struct error ignored;
    git_oid id;
    bool is_same = delta->old_file.mode == delta->new_file.mode &&
                   has_filter(repository, delta->new_file.path) &&
                   git_command_run(repository, NULL, arguments, &name, &ignored) == 0 &&
                   git_oid_fromstr(&id, buffer_text(&name)) == 0 &&
                   git_oid_equal(&id, &delta->old_file.id);

    buffer_free(&name);
    return is_same;
}

/* Whether the file lies outside a sparse checkout. */
static bool is_left_out(const struct part *part, const char *name)
{
    const git_index_entry *entry = part->index ? git_index_get_bypath(part->index, name, 0) : NULL;

    if (!entry || !(entry->flags_extended & GIT_INDEX_ENTRY_SKIP_WORKTREE))
        return false;

    char *path = path_join(git_repository_workdir(part->repository), name);
    bool is_missing = !file_exists(path);

    free(path);
    return is_missing;
}

/* libgit2 takes a filtered file for edited, and one outside a sparse checkout for deleted. */
static bool is_false_difference(const struct part *part, const git_diff_delta *delta)
{
    if (delta->status == GIT_DELTA_DELETED)
        return is_left_out(part, delta->old_file.path);
    return delta->status == GIT_DELTA_MODIFIED && is_only_filtered(part->repository, delta);
}

static int add_file(const struct part *part, const git_diff_delta *delta, struct error *error)
{
    git_repository *repository = part->repository;
    struct change *change = part->change;
    bool on_disk = git_oid_is_zero(&part->span.new);

    if (delta->status == GIT_DELTA_UNTRACKED && !path_is_source(delta->new_file.path))
        return 0;
    if (on_disk && is_false_difference(part, delta))
        return 0;
    if (delta->new_file.mode == GIT_FILEMODE_COMMIT)
        return add_submodule(part, delta, error);
    array_push(&change->files,
               {.path = string_format("%s%s", part->prefix, delta->new_file.path),
                .old_path = string_format("%s%s", part->prefix, delta->old_file.path)});

    struct changed_file *file = &change->files.items[change->files.count - 1];

    if (read_blob(repository, &delta->old_file, &file->old_text, error) < 0)
        return -1;
    if (!on_disk || is_left_out(part, delta->new_file.path))
        return read_blob(repository, &delta->new_file, &file->new_text, error);
    return read_work_file(git_repository_workdir(repository), &delta->new_file, &file->new_text,
                          error);
}

static int add_part(struct part *part, struct error *error)
{
    git_diff *diff = NULL;
    int status = 0;

    /* libgit2 looks attributes up in the index, so it needs one that it can read in any case. */
    if (!git_repository_is_bare(part->repository) &&
        !(part->index = repository_index(part->repository, error)))
        return -1;
    if (compare_trees(part->repository, &part->span, &diff) < 0)
        status = repository_failure(part->repository, "cannot compare the revisions",
                                    "Fetch what is missing, or check with git fsck.", error);
    for (size_t i = 0; status == 0 && i < git_diff_num_deltas(diff); i++)
        status = add_file(part, git_diff_get_delta(diff, i), error);
    git_diff_free(diff);
    git_index_free(part->index);
    return status;
}

static char *name_span(const struct span *span)
{
    char old[GIT_OID_HEXSZ + 1], new[GIT_OID_HEXSZ + 1];

    git_oid_tostr(old, sizeof old, &span->old);
    git_oid_tostr(new, sizeof new, &span->new);
    if (git_oid_is_zero(&span->old))
        return string_copy(new);
    return string_format("%s..%s", old, git_oid_is_zero(&span->new) ? WORK_TREE : new);
}

int revisions_load(struct change *change, const char *start, struct error *error)
{
    git_repository *repository = repository_open(start, error);
    struct part part = {change, repository, .prefix = ""};

    if (!repository)
        return error_set(error, "there is no file '%s', and Gimlet %s", change->name,
                         error->message);

    const char *work_tree = git_repository_workdir(repository);
    int status = resolve_span(repository, change->name, &part.span, error);

    change->root = path_absolute(work_tree ? work_tree : start);
    change->pinned = name_span(&part.span);
    if (status == 0)
        status = add_part(&part, error);
    repository_close(repository);
    return status;
}

bool revision_exists(const char *start, const char *name)
{
    struct error ignored;
    git_repository *repository = repository_open(start, &ignored);
    git_oid commit;
    bool exists = repository && repository_resolve(repository, name, &commit, &ignored) == 0;

    repository_close(repository);
    return exists;
}
