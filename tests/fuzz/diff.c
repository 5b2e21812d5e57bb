/* A unified diff, applied to the file subject.c. */
#include "tests/fuzz/harness.h"

#include "patchmap/diff/change.h"
#include "patchmap/diff/diff_apply.h"

/* So that no input can have another file of this machine read. */
static void rename_to_subject(char **name)
{
    if (!*name)
        return;
    free(*name);
    *name = string_copy("subject.c");
}

static void apply(struct diff *diff)
{
    struct change *change = memory_zeroed(1, sizeof *change);

    array_each(file, &diff->files) {
        rename_to_subject(&file->old_name);
        rename_to_subject(&file->new_name);
    }
    change->name = string_copy("input.diff");
    change->root = path_absolute(".");
    diff_apply(diff, ".", change);
    change_free(change);
}

static void fuzz(struct bytes input, struct error *error)
{
    struct buffer text = {0};
    struct diff diff = {0};

    buffer_assign(&text, input);
    lines_normalise(&text);
    if (diff_parse(&diff, buffer_bytes(&text), error) == 0)
        apply(&diff);
    diff_free(&diff);
    buffer_free(&text);
}
