#include "patchmap/diff/change.h"

#include <stdlib.h>
#include <string.h>

struct changed_file *change_find(const struct change *change, const char *path)
{
    array_each(file, &change->files)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

void change_free(struct change *change)
{
    if (!change)
        return;
    array_each(file, &change->files) {
        free(file->path);
        free(file->old_path);
        buffer_free(&file->old_text);
        buffer_free(&file->new_text);
        array_free(&file->hunks);
    }
    array_free(&change->files);
    if (change->saved)
        saved_patch_free(change->saved);
    free(change->saved);
    free(change->name);
    free(change->pinned);
    free(change->root);
    free(change);
}
