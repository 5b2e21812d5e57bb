#include "ci/project/tree/compare.h"

#include <git2.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"

static void read_if_there(const struct tree *tree, const char *path, struct buffer *content)
{
    char *whole = path_join(tree->root, path);

    if (tree_has(tree, path) && path_is_regular(whole))
        file_read_start(whole, TREE_FILE_LIMIT, content, &(struct error){0});
    free(whole);
}

static void keep_if_text(struct buffer *content, const char *path)
{
    if (content->size > SOURCE_LIMIT ||
        (!path_is_source(path) && memchr(buffer_text(content), 0, content->size)))
        buffer_free(content);
    lines_normalise(content);
}

static void compare_file(struct change *change, const struct tree *old, const struct tree *new,
                         const char *path)
{
    struct changed_file file = {0};

    read_if_there(old, path, &file.old_text);
    read_if_there(new, path, &file.new_text);
    /* That folder holds quilt's copies of the files that it has patched. */
    if (text_starts_with(path, ".pc/") ||
        (file.old_text.size == file.new_text.size &&
         memcmp(buffer_text(&file.old_text), buffer_text(&file.new_text), file.new_text.size) ==
             0)) {
        buffer_free(&file.old_text);
        buffer_free(&file.new_text);
        return;
    }
    file.path = string_copy(path);
    file.old_path = string_copy(path);
    keep_if_text(&file.old_text, path);
    keep_if_text(&file.new_text, path);
    hunks_between(buffer_bytes(&file.old_text), buffer_bytes(&file.new_text), &file.hunks);
    array_push(&change->files, file);
}

struct change *trees_compare(const struct tree *old, const struct tree *new)
{
    struct change *change = memory_zeroed(1, sizeof *change);

    change->root = string_copy(new->root);
    array_each(path, &new->files)
        compare_file(change, old, new, *path);
    array_each(path, &old->files)
        if (!tree_has(new, *path))
            compare_file(change, old, new, *path);
    return change;
}

int change_save(const struct change *change, const char *path, struct error *error)
{
    struct buffer diff = {0};

    git_libgit2_init();
    array_each(file, &change->files) {
        git_patch *patch = NULL;
        git_buf text = {0};

        if (git_patch_from_buffers(&patch, buffer_text(&file->old_text), file->old_text.size,
                                   file->old_path, buffer_text(&file->new_text),
                                   file->new_text.size, file->path, NULL) == 0 &&
            git_patch_to_buf(&text, patch) == 0)
            buffer_append(&diff, text.ptr, text.size);
        git_buf_dispose(&text);
        git_patch_free(patch);
    }
    git_libgit2_shutdown();

    int status = file_replace(path, NULL, buffer_bytes(&diff), error);

    buffer_free(&diff);
    return status;
}
