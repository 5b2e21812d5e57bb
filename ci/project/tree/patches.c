#include "ci/project/tree/patches.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ci/project/tree/tree.h"
#include "common/base/file.h"
#include "common/base/subprocess.h"
#include "common/base/text.h"
#include "patchmap/diff/hunks.h"
#include "patchmap/diff/paths.h"

/* NULL if the file is missing or blank. */
static char *last_line(const char *root, const char *name)
{
    struct buffer text = {0};
    struct bytes last = {0}, line;

    source_read(root, name, &text);
    for (struct bytes rest = buffer_bytes(&text); text_next_line(&rest, &line);)
        last = text_trim(line).size ? text_trim(line) : last;

    char *copy = last.size ? memory_copy(last.data, last.size) : NULL;

    buffer_free(&text);
    return copy;
}

static char *patches_folder(const char *root)
{
    char *named = last_line(root, ".pc/.quilt_patches");
    const char *usual = exists_below(root, "debian/patches") ? "debian/patches" : "patches";
    char *path =
        named && *named == '/' ? string_copy(named) : path_join(root, named ? named : usual);

    free(named);
    return path;
}

char *quilt_top_patch(const char *root)
{
    char *name = last_line(root, APPLIED_PATCHES), *folder = patches_folder(root);
    char *path = name ? path_join(folder, name) : NULL;

    free(folder);
    free(name);
    return path;
}

/* A line of a series is a name, and then any options and a comment. NULL if it has no name. */
static char *name_in(struct bytes line)
{
    line = text_trim(line);
    if (!line.size || line.data[0] == '#')
        return NULL;

    char *name = memory_copy(line.data, line.size);

    name[strcspn(name, " \t")] = '\0';
    return name;
}

char *quilt_next_patch(const char *root)
{
    char *top = last_line(root, APPLIED_PATCHES), *series = last_line(root, ".pc/.quilt_series");
    char *folder = patches_folder(root), *next = NULL;
    struct buffer text = {0};
    struct bytes line;
    bool is_past_top = false;

    source_read(folder, series ? series : "series", &text);
    for (struct bytes rest = buffer_bytes(&text); top && !next && text_next_line(&rest, &line);) {
        char *name = name_in(line);

        next = is_past_top && name ? string_copy(name) : NULL;
        is_past_top |= name && strcmp(name, top) == 0;
        free(name);
    }
    buffer_free(&text);
    free(folder);
    free(series);
    free(top);
    return next;
}

/* Quilt saves an empty file for one that the patch creates. */
static int restore_file(const struct tree *saved, const char *path, const char *copy,
                        struct error *error)
{
    char *whole = path_join(saved->root, path);
    struct stat status;
    bool is_new = lstat(whole, &status) == 0 && !status.st_size;

    free(whole);
    if (!is_new)
        return tree_copy_file(saved, path, copy, NULL, error);
    remove_below(copy, path);
    return 0;
}

int quilt_pop(const char *root, const char *copy, struct error *error)
{
    char *name = last_line(root, APPLIED_PATCHES);
    char *folder = string_format("%s/.pc/%s", root, name ? name : "");
    struct tree saved = {0};
    int status = name && folder_exists(folder) ? tree_open(&saved, folder, NULL, error) : 0;
    bool has_any = false;

    array_each(path, &saved.files) {
        if (status < 0 || strcmp(*path, ".timestamp") == 0)
            continue;
        has_any = true;
        status = restore_file(&saved, *path, copy, error);
    }
    tree_close(&saved);
    free(folder);
    free(name);
    return status < 0 ? -1 : has_any;
}

/* Returns 1 if it fitted and is taken out, 0 if not, and -1 if patch(1) cannot be run. */
static int try_reversing(const char *patch, const char *root, char *strip, char *line_ends)
{
    char *argv[] = {"patch",     "--reverse", "--force", "--no-backup-if-mismatch",
                    strip,       line_ends,   "--input", (char *)patch,
                    "--dry-run", NULL};
    const struct subprocess run = {.argv = argv, .directory = root, .merges_errors = true};
    struct buffer output = {0};
    int status = subprocess_capture(run, &output);

    argv[COUNT_OF(argv) - 2] = NULL;
    if (status == 0)
        status = subprocess_capture(run, &output);
    buffer_free(&output);
    return status < 0 ? -1 : status == 0;
}

/* A patch does not say how many folders its paths start with, or whose its carriage returns are. */
static int reverse_any_way(const char *patch, const char *root)
{
    static char *const strips[] = {"-p1", "-p0", "-p2"};
    static char *const line_ends[] = {"--binary", "--ignore-whitespace"};
    int fitted = 0;

    for (size_t i = 0; !fitted && i < COUNT_OF(strips); i++)
        for (size_t j = 0; !fitted && j < COUNT_OF(line_ends); j++)
            fitted = try_reversing(patch, root, strips[i], line_ends[j]);
    return fitted;
}

int patch_reverse(const char *patch, const char *root, struct error *error)
{
    char *decoded = string_format("%s.patch", root);
    struct buffer text = {0};
    int fitted = file_read(patch, SOURCE_LIMIT, &text, error);

    text_decode(&text);
    if (fitted == 0)
        fitted = file_replace(decoded, NULL, buffer_bytes(&text), error);
    if (fitted == 0 && (fitted = reverse_any_way(decoded, root)) < 0)
        error_format(error, "cannot run patch, to take %s out\nInstall it.", patch);
    if (fitted == 0)
        error_format(error,
                     "%s cannot be taken out of this tree\nName a patch that is applied, and with "
                     "it any later one that changes the same lines.",
                     patch);
    folder_remove(decoded);
    buffer_free(&text);
    free(decoded);
    return fitted > 0 ? 0 : -1;
}
