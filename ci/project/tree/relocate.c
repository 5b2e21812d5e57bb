#include "ci/project/tree/relocate.h"

#include <assert.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ci/project/tree/tree.h"
#include "common/base/file.h"

struct relocation {
    const char *from, *to;
    size_t length; /* of both */
};

static void rewrite(const struct relocation *relocation, uint8_t *data, size_t size)
{
    const size_t length = relocation->length;

    for (uint8_t *at = data, *end = data + size;
         at < end && (at = memmem(at, (size_t)(end - at), relocation->from, length)); at += length)
        memcpy(at, relocation->to, length);
}

static int copy_link(const struct relocation *relocation, const char *link, const char *copy,
                     struct error *error)
{
    char target[PATH_MAX] = "";
    ssize_t size = readlink(link, target, sizeof target - 1);

    rewrite(relocation, (uint8_t *)target, strlen(target));
    return size < 0 || symlink(target, copy) < 0 ? error_errno(error, "cannot copy %s", link) : 0;
}

static int copy_file(const struct relocation *relocation, const FTSENT *entry, const char *copy,
                     struct error *error)
{
    struct buffer content = {0};
    int status = file_read(entry->fts_path, TREE_FILE_LIMIT, &content, error);

    if (content.size)
        rewrite(relocation, content.data, content.size);
    if (status == 0)
        status = file_replace(copy, NULL, buffer_bytes(&content), error);
    if (status == 0 && chmod(copy, entry->fts_statp->st_mode & ACCESSPERMS) < 0)
        status = error_errno(error, "cannot write %s", copy);
    buffer_free(&content);
    return status;
}

/* A folder is visited again after its content, which is when its time can be set. */
static int copy_entry(const struct relocation *relocation, const FTSENT *entry, struct error *error)
{
    char *copy = string_format("%s%s", relocation->to, entry->fts_path + relocation->length);
    int status = entry->fts_info == FTS_D    ? folder_create(copy, error)
                 : entry->fts_info == FTS_F  ? copy_file(relocation, entry, copy, error)
                 : entry->fts_info == FTS_SL ? copy_link(relocation, entry->fts_path, copy, error)
                 : entry->fts_info == FTS_DP ? 0
                                             : error_set(error, "cannot copy %s", entry->fts_path);

    if (status == 0)
        utimensat(AT_FDCWD, copy,
                  (struct timespec[]){entry->fts_statp->st_atim, entry->fts_statp->st_mtim},
                  AT_SYMLINK_NOFOLLOW);
    free(copy);
    return status;
}

int relocate_copy(const char *from, const char *to, const char *name, struct error *error)
{
    const struct relocation relocation = {from, to, strlen(from)};
    char *roots[] = {path_join(from, name), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    int status = walk ? folder_create(to, error) : error_errno(error, "cannot read %s", roots[0]);

    assert(strlen(to) == relocation.length);
    for (const FTSENT *entry; status == 0 && (entry = fts_read(walk));)
        status = copy_entry(&relocation, entry, error);
    if (walk)
        fts_close(walk);
    free(roots[0]);
    return status;
}
