#include "ci/project/tree/tree.h"

#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "patchmap/diff/paths.h"
#include "patchmap/git/index.h"
#include "patchmap/git/repository.h"

/* One repository's part of a tree, or all of a tree without git. */
struct listing {
    struct tree *tree;
    const char *excluded;
    bool takes_everything;
    git_repository *repository; /* or NULL */
    const char *top;            /* of that repository */
};

bool exists_below(const char *folder, const char *path)
{
    char *whole = path_join(folder, path);
    bool exists = lstat(whole, &(struct stat){0}) == 0;

    free(whole);
    return exists;
}

/* Whether a folder on the way to a path is a link that leads out of `root`. */
static bool leads_outside(const char *root, const char *path)
{
    char *top = path_absolute(root);
    bool leaves = false;

    for (const char *end = path; !leaves && (end = strchr(end, '/')); end++) {
        char *folder = string_format("%s/%.*s", top, (int)(end - path), path);
        char *resolved = path_absolute(folder);

        leaves = !path_below(resolved, top) && strcmp(resolved, top) != 0;
        free(resolved);
        free(folder);
    }
    free(top);
    return leaves;
}

void remove_below(const char *folder, const char *path)
{
    char *whole = path_join(folder, path);

    if (!leads_outside(folder, path))
        folder_remove(whole);
    free(whole);
}

char *tree_find_root(const char *start)
{
    char *root = path_absolute(start);

    while (!exists_below(root, ".git") && !exists_below(root, APPLIED_PATCHES)) {
        char *parent = strcmp(root, "/") == 0 ? NULL : path_parent(root);

        free(root);
        if (!parent)
            return path_absolute(start);
        root = parent;
    }
    return root;
}

static bool is_compiled_program(const char *path, const struct stat *status)
{
    struct buffer start = {0};
    bool is_program = S_ISREG(status->st_mode) && status->st_mode & S_IXUSR &&
                      file_read_start(path, SELFMAG, &start, &(struct error){0}) == 0 &&
                      strcmp(buffer_text(&start), ELFMAG) == 0;

    buffer_free(&start);
    return is_program;
}

/* It names the user's tree, and so would build there from any copy. */
static bool is_written_by_cmake(const char *path)
{
    static const char mark[] = "# CMAKE generated file";
    struct buffer start = {0};
    bool is_written = strcmp(path_base(path), "Makefile") == 0 && path_is_regular(path) &&
                      file_read_start(path, strlen(mark), &start, &(struct error){0}) == 0 &&
                      strcmp(buffer_text(&start), mark) == 0;

    buffer_free(&start);
    return is_written;
}

/* Another compiler's objects would be taken for up to date, and another tree's caches believed. */
static bool is_left_by_a_build(const char *path, const struct stat *status)
{
    if (S_ISDIR(status->st_mode))
        return path_fits(path_base(path), ".libs .deps CMakeFiles autom4te.cache .debhelper") ||
               exists_below(path, "meson-private") ||
               (exists_below(path, "CMakeCache.txt") && !exists_below(path, "CMakeLists.txt")) ||
               (exists_below(path, "config.status") && !exists_below(path, "configure"));
    return path_fits(path_base(path),
                     "*.o *.lo *.la *.a *.so *.so.[0-9]* *.gch CMakeCache.txt config.status "
                     "config.cache config.log *-stamp stamp-h1 *.debhelper.log autoreconf.before "
                     "autoreconf.after") ||
           is_compiled_program(path, status) || is_written_by_cmake(path);
}

static bool is_wanted(const struct listing *listing, const char *path, const struct stat *status)
{
    int is_ignored = 0;

    if (!S_ISDIR(status->st_mode) && !S_ISREG(status->st_mode) && !S_ISLNK(status->st_mode))
        return false;
    if (path_fits(path_base(path), ".git .hg .svn " RESULTS_FOLDER) ||
        (listing->excluded && strcmp(path, listing->excluded) == 0))
        return false;
    if (listing->repository)
        git_ignore_path_is_ignored(&is_ignored, listing->repository,
                                   path_below(path, listing->top));
    return listing->takes_everything || !(is_ignored || is_left_by_a_build(path, status));
}

static void add_file(struct tree *tree, const char *path)
{
    array_push(&tree->files, string_copy(path_below(path, tree->root)));
}

static int add_folder(const struct listing *listing, const char *folder, struct error *error);

static int add_entry(const struct listing *listing, const char *path, struct error *error)
{
    struct stat status;

    if (lstat(path, &status) < 0 || !is_wanted(listing, path, &status))
        return 0;
    if (S_ISDIR(status.st_mode))
        return add_folder(listing, path, error);
    add_file(listing->tree, path);
    return 0;
}

/* The index still lists the files of a folder that a link has replaced. */
static bool is_behind_link(const char *path)
{
    char *folder = path_parent(path), *resolved = path_absolute(folder);
    bool is_behind = strcmp(folder, resolved) != 0;

    free(resolved);
    free(folder);
    return is_behind;
}

/* Whether the walk gets to a folder. */
static bool is_walked(const struct listing *listing, const char *folder)
{
    char *parent = path_parent(folder);
    struct stat status;
    bool is_reached = !path_below(folder, listing->top) ||
                      (lstat(folder, &status) == 0 && is_wanted(listing, folder, &status) &&
                       is_walked(listing, parent));

    free(parent);
    return is_reached;
}

/* What git tracks is a source, whatever its name, and so is a submodule. */
static int add_tracked(const struct listing *listing, struct error *error)
{
    git_index *index = repository_index(listing->repository, &(struct error){0});
    int status = 0;

    for (size_t i = 0; index && status == 0 && i < git_index_entrycount(index); i++) {
        const git_index_entry *entry = git_index_get_byindex(index, i);
        char *path = path_join(listing->top, entry->path);
        struct stat file;
        bool is_there = lstat(path, &file) == 0 && !is_behind_link(path);

        if (is_there && !S_ISDIR(file.st_mode))
            add_file(listing->tree, path);
        else if (is_there && entry->mode == GIT_FILEMODE_COMMIT && !is_walked(listing, path))
            status = add_folder(listing, path, error);
        free(path);
    }
    git_index_free(index);
    return status;
}

static int add_folder(const struct listing *listing, const char *folder, struct error *error)
{
    struct listing inner = *listing;
    git_repository *own =
        exists_below(folder, ".git") ? repository_open(folder, &(struct error){0}) : NULL;
    string_array names = {0};
    struct tree *tree = listing->tree;
    int status = path_depth(folder) > TREE_DEPTH_LIMIT
                     ? error_set(error, "%s is nested past the limit of %d folders", folder,
                                 TREE_DEPTH_LIMIT)
                     : folder_list(folder, &names, error);

    if (own && status == 0) {
        inner.repository = own;
        inner.top = folder;
        status = add_tracked(&inner, error);
    }
    for (uint32_t i = 0; status == 0 && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);

        status = add_entry(&inner, path, error);
        free(path);
    }
    if (!names.count && path_below(folder, tree->root))
        array_push(&tree->empty_folders, string_copy(path_below(folder, tree->root)));
    string_array_free(&names);
    repository_close(own);
    return status;
}

static void sort_without_repeats(string_array *files)
{
    uint32_t kept = 0;

    strings_sort(files);
    array_each(file, files)
        if (kept && strcmp(*file, files->items[kept - 1]) == 0)
            free(*file);
        else
            files->items[kept++] = *file;
    files->count = kept;
}

static int list(const struct listing *listing, const char *root, struct error *error)
{
    *listing->tree = (struct tree){.root = path_absolute(root)};

    int status = add_folder(listing, listing->tree->root, error);

    sort_without_repeats(&listing->tree->files);
    return status;
}

int tree_open(struct tree *tree, const char *root, const char *excluded, struct error *error)
{
    return list(&(struct listing){tree, .excluded = excluded}, root, error);
}

int tree_open_whole(struct tree *tree, const char *root, struct error *error)
{
    return list(&(struct listing){tree, .takes_everything = true}, root, error);
}

int tree_add(struct tree *tree, const char *path, struct error *error)
{
    char *whole = path_join(tree->root, path);
    int status = add_entry(&(struct listing){tree, .takes_everything = true}, whole, error);

    sort_without_repeats(&tree->files);
    free(whole);
    return status;
}

void tree_close(struct tree *tree)
{
    string_array_free(&tree->files);
    string_array_free(&tree->empty_folders);
    free(tree->root);
    tree->root = NULL;
}

static int to_file(const void *path, const void *file)
{
    return strcmp(path, *(char *const *)file);
}

bool tree_has(const struct tree *tree, const char *path)
{
    return tree->files.count &&
           bsearch(path, tree->files.items, tree->files.count, sizeof(char *), to_file);
}

/* A link into the tree leads into the copy, and one out of the tree to where it led before. */
static int copy_link(const struct tree *tree, const char *from, const char *to, const char *root)
{
    char text[PATH_MAX] = "", *end = realpath(from, NULL);
    const char *inside = !end                           ? NULL
                         : strcmp(end, tree->root) == 0 ? "."
                                                        : path_below(end, tree->root);
    bool is_read = readlink(from, text, sizeof text - 1) > 0;
    char *target = inside && *text == '/' ? path_join(root, inside)
                   : end && !inside       ? string_copy(end)
                                          : string_copy(text);
    int status = is_read ? symlink(target, to) : -1;

    free(target);
    free(end);
    return status;
}

static int copy_content(const char *from, const char *to, mode_t mode, struct error *error)
{
    struct buffer content = {0};
    bool failed = file_read(from, TREE_FILE_LIMIT, &content, error) < 0 ||
                  file_replace(to, NULL, buffer_bytes(&content), error) < 0 ||
                  (chmod(to, mode) < 0 && error_errno(error, "cannot write %s", to));

    buffer_free(&content);
    return failed ? -1 : 0;
}

int tree_copy_file(const struct tree *tree, const char *path, const char *root,
                   const struct timespec *time, struct error *error)
{
    if (leads_outside(root, path))
        return error_set(error,
                         "cannot copy %s, since a link on its way leads out of %s\n"
                         "Replace that link by a folder.",
                         path, root);

    char *from = path_join(tree->root, path), *to = path_join(root, path);
    char *folder = path_parent(to);
    struct stat original;
    /* A build in the user's tree may have removed it since it was listed. */
    bool is_there = lstat(from, &original) == 0;
    int status = folder_create(folder, error);

    folder_remove(to);
    if (status == 0 && is_there && !S_ISLNK(original.st_mode))
        status = copy_content(from, to, (original.st_mode & 0777) | S_IWUSR, error);
    else if (status == 0 && is_there && copy_link(tree, from, to, root) < 0)
        status = error_errno(error, "cannot write %s", to);
    if (time)
        utimensat(AT_FDCWD, to, (struct timespec[]){*time, *time}, AT_SYMLINK_NOFOLLOW);
    free(folder);
    free(to);
    free(from);
    return status;
}

int tree_copy_empty_folders(const struct tree *tree, const char *root, struct error *error)
{
    int status = 0;

    for (uint32_t i = 0; status == 0 && i < tree->empty_folders.count; i++) {
        char *folder = path_join(root, tree->empty_folders.items[i]);

        /* The build may have put something of its own there. */
        if (!exists_below(root, tree->empty_folders.items[i]))
            status = folder_create(folder, error);
        free(folder);
    }
    return status;
}

void tree_renew(const char *root, const string_array *edited)
{
    const struct timespec moment_ago = {.tv_sec = time(NULL) - 1};

    array_each(path, edited) {
        char *whole = path_join(root, *path);

        /* A newer configure.ac would call for the very Automake that the maintainer has. */
        if (!path_is_build_script(*path) && !leads_outside(root, *path))
            utimensat(AT_FDCWD, whole, (struct timespec[]){moment_ago, moment_ago},
                      AT_SYMLINK_NOFOLLOW);
        free(whole);
    }
}

int tree_copy(const struct tree *tree, const char *root, struct error *error)
{
    const struct timespec moment_ago = {.tv_sec = time(NULL) - 2};

    array_each(path, &tree->files)
        if (tree_copy_file(tree, *path, root, &moment_ago, error) < 0)
            return -1;
    return folder_create(root, error) < 0 ? -1 : tree_copy_empty_folders(tree, root, error);
}
