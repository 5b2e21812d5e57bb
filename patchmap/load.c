#include "patchmap/load.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "patchmap/diff/diff_apply.h"
#include "patchmap/git/revisions.h"

static int load_patch_map(struct change *change, struct bytes text, struct error *error)
{
    change->saved = memory_zeroed(1, sizeof *change->saved);
    return saved_patch_parse(change->saved, text, error);
}

static int load_diff(struct change *change, struct buffer *text, const char *repository,
                     struct error *error)
{
    struct diff diff = {0};
    int status = diff_parse(&diff, buffer_bytes(text), error);

    if (status == 0) {
        change->root = repository_root(repository ? repository : ".");
        if (!change->root)
            change->root = diff_guess_root(&diff, repository ? repository : ".", change->name);
        diff_apply(&diff, repository ? repository : ".", change);
    }
    diff_free(&diff);
    return status;
}

static int load_file(struct change *change, const char *repository, struct error *error)
{
    struct buffer text = {0};
    int status = file_read(change->name, SOURCE_LIMIT, &text, error);

    change->pinned = path_absolute(change->name);
    lines_normalise(&text);
    diff_decolour(&text);
    if (status == 0 && (saved_patch_is_one(buffer_bytes(&text))
                            ? load_patch_map(change, buffer_bytes(&text), error)
                            : load_diff(change, &text, repository, error)) < 0)
        status = error_set(error, "%s: %s", change->name, error->message);
    buffer_free(&text);
    return status;
}

struct change *change_load(const char *name, const char *repository, struct error *error)
{
    struct change *change = memory_zeroed(1, sizeof *change);
    const char *start = repository ? repository : ".";
    int status;

    change->name = string_copy(name);
    if (!folder_exists(start))
        status = error_set(error, "there is no folder %s\nCheck the path after --repo.", start);
    else if (file_exists(name) && !folder_exists(name) && !revision_exists(start, name))
        status = load_file(change, repository, error);
    else
        status = revisions_load(change, start, error);
    if (status < 0) {
        change_free(change);
        return NULL;
    }
    array_each(file, &change->files)
        hunks_between(buffer_bytes(&file->old_text), buffer_bytes(&file->new_text), &file->hunks);
    return change;
}
