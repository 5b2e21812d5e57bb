#include "common/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/clock.h"

int file_read_start(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    uint8_t chunk[1 << 16];
    int status = 0;

    if (fd < 0)
        return error_errno(error, "cannot open %s", path);
    buffer_clear(content);
    while (status == 0 && content->size < limit) {
        ssize_t got = read(fd, chunk, MIN(sizeof chunk, limit - content->size));

        if (got == 0)
            break;
        if (got > 0)
            buffer_append(content, chunk, (size_t)got);
        else if (errno != EINTR)
            status = error_errno(error, "cannot read %s", path);
    }
    close(fd);
    return status;
}

int file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    struct stat status;
    bool too_large =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && (size_t)status.st_size > limit;

    if (!too_large && file_read_start(path, limit + 1, content, error) < 0)
        return -1;
    if (too_large || content->size > limit)
        return error_set(error, "%s is larger than the limit of %zu bytes", path, limit);
    return 0;
}

static int write_and_close(int fd, struct bytes content)
{
    while (content.size) {
        ssize_t written = write(fd, content.data, content.size);

        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0) {
            int code = errno;

            close(fd);
            errno = code;
            return -1;
        }
        content.data += written;
        content.size -= (size_t)written;
    }
    /* NFS reports a full disk only here. */
    return close(fd);
}

int file_replace(const char *path, const char *staging, struct bytes content, struct error *error)
{
    struct stat old;

    /* Renaming over /dev/stdout or a pipe would destroy it. */
    if (!staging && stat(path, &old) == 0 && !S_ISREG(old.st_mode)) {
        int fd = open(path, O_WRONLY | O_CLOEXEC);

        if (fd < 0 || write_and_close(fd, content) < 0)
            return error_errno(error, "cannot write %s", path);
        return 0;
    }

    char *parent = path_parent(path);
    /* Process ids repeat across the machines that share a folder; the clock tells them apart. */
    char *temporary = string_format("%s/.gimlet-%d-%" PRIx64, staging ? staging : parent,
                                    (int)getpid(), clock_now());
    int fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    int status = 0;

    if (fd < 0 || write_and_close(fd, content) < 0 || rename(temporary, path) < 0) {
        status = error_errno(error, "cannot write %s", path);
        if (fd >= 0)
            unlink(temporary);
    }
    free(temporary);
    free(parent);
    return status;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool folder_exists(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int create_one(const char *path, struct error *error)
{
    if (folder_exists(path) || mkdir(path, 0777) == 0)
        return 0;
    if (errno != EEXIST)
        return error_errno(error, "cannot create the folder %s", path);
    /* Another worker may have made it meanwhile. */
    return folder_exists(path) ? 0 : error_set(error, "%s is a file, not a folder", path);
}

int folder_create(const char *path, struct error *error)
{
    char *prefix = string_copy(path);
    int status = *path ? 0 : error_set(error, "a folder's name cannot be empty");

    for (char *end = prefix; status == 0 && *end;) {
        end = strchrnul(end + 1, '/');

        char separator = *end;

        *end = '\0';
        status = create_one(prefix, error);
        *end = separator;
    }
    free(prefix);
    return status;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place)
{
    const int all = R_OK | W_OK | X_OK;

    (void)status, (void)place;
    /* A program under test may leave a folder that its owner cannot read or write to. */
    if (remove(path) < 0 && (type == FTW_DP || type == FTW_DNR) && access(path, all) < 0 &&
        chmod(path, S_IRWXU) == 0 && access(path, all) == 0)
        folder_remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_one, 32, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int folder_list(const char *path, string_array *names, struct error *error)
{
    DIR *folder = opendir(path);

    if (!folder)
        return error_errno(error, "cannot read the folder %s", path);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            array_push(names, string_copy(entry->d_name));
    closedir(folder);
    array_sort(names, by_name);
    return 0;
}

char *path_join(const char *folder, const char *name)
{
    size_t length = strlen(folder);

    return string_format("%s%s%s", folder, length && folder[length - 1] != '/' ? "/" : "", name);
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return string_copy(".");
    return memory_copy(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *path_absolute(const char *path)
{
    char *result = realpath(path, NULL);

    if (result)
        return result;

    char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);

    result = here ? path_join(here, path) : string_copy(path);
    free(here);
    return result;
}

const char *path_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);

    while (length && folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

bool path_has_tail(const char *path, const char *tail)
{
    size_t length = strlen(path), wanted = strlen(tail);

    return length >= wanted && strcmp(path + length - wanted, tail) == 0 &&
           (length == wanted || path[length - wanted - 1] == '/');
}

char *path_find_program(const char *name)
{
    if (strchr(name, '/'))
        return file_exists(name) ? string_copy(name) : NULL;

    const char *search = getenv("PATH");

    for (const char *at = search ? search : "/usr/bin:/bin";;) {
        const char *end = strchrnul(at, ':');
        char *candidate =
            end == at ? path_join(".", name) : string_format("%.*s/%s", (int)(end - at), at, name);

        if (access(candidate, X_OK) == 0 && !folder_exists(candidate))
            return candidate;
        free(candidate);
        if (!*end)
            return NULL;
        at = end + 1;
    }
}
