#include "patchmap/git/index.h"

#include <git2/sys/repository.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "patchmap/git/command.h"

/* `record` is "TAG MODE OBJECT STAGE\tPATH". */
static int add_entry(git_index *index, const char *record)
{
    const char *tab = strchr(record, '\t');
    git_index_entry entry = {0};
    char *object;

    if (!tab)
        return -1;
    entry.path = tab + 1;
    entry.mode = (uint32_t)strtoul(record + 1, &object, 8);
    entry.flags_extended = *record == 'S' ? GIT_INDEX_ENTRY_SKIP_WORKTREE : 0;
    return git_oid_fromstr(&entry.id, object + 1) < 0 ? -1 : git_index_add(index, &entry);
}

static int read_listing(git_repository *repository, git_index **index, struct error *error)
{
    const char *const arguments[] = {"ls-files", "--stage", "-t", "-z", NULL};
    struct buffer listing = {0};
    int status = git_command_run(repository, NULL, arguments, &listing, error);
    bool is_read = git_index_new(index) == 0;

    for (size_t at = 0; is_read && at < listing.size; at += strlen(buffer_text(&listing) + at) + 1)
        is_read = add_entry(*index, buffer_text(&listing) + at) == 0;
    if (status == 0 && (!is_read || git_repository_set_index(repository, *index) < 0))
        status = error_set(error, "cannot read the index of %s\nCheck it with git fsck.",
                           git_repository_path(repository));
    buffer_free(&listing);
    return status;
}

git_index *repository_index(git_repository *repository, struct error *error)
{
    git_index *index = NULL;

    if (git_repository_index(&index, repository) == 0 ||
        read_listing(repository, &index, error) == 0)
        return index;
    git_index_free(index);
    return NULL;
}
