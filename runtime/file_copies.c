#include "runtime/file_copies.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Each server has its own, in memory, and has to look at them between runs. */
    COPY_LIMIT = 256,
    LARGEST_FILE = 256 << 10,
    MOST_BYTES = 2 << 20,
    PATH_ROOM = COPY_LIMIT * 256,
};

struct copy {
    const char *path, *original;
    struct stat status; /* as it was made */
    bool is_written;
};

static struct {
    size_t count, paths_size;
    off_t bytes;
    struct copy items[COPY_LIMIT];
    char paths[PATH_ROOM];
} copies;

/* Code is known by its real path, and the scratch folder may forbid running it. */
static bool is_small_data(int file, const struct stat *status)
{
    char magic[SELFMAG] = "";

    return status->st_size <= LARGEST_FILE && !(status->st_mode & S_IXUSR) &&
           pread(file, magic, sizeof magic, 0) >= 0 && memcmp(magic, ELFMAG, SELFMAG) != 0;
}

/* With the original's time, which most writes will change. */
static bool write_copy(struct copy *copy, int from, const struct stat *original)
{
    int to = open(copy->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, original->st_mode);
    bool is_whole = to >= 0 &&
                    sendfile(to, from, NULL, (size_t)original->st_size) == original->st_size &&
                    ftruncate(to, original->st_size) == 0 &&
                    futimens(to, (struct timespec[]){original->st_atim, original->st_mtim}) == 0 &&
                    fstat(to, &copy->status) == 0;

    close(to);
    if (!is_whole)
        unlink(copy->path);
    return is_whole;
}

static bool make_copy(struct copy *copy)
{
    int from = open(copy->original, O_RDONLY | O_CLOEXEC);
    struct stat original;
    bool is_made = from >= 0 && fstat(from, &original) == 0 && is_small_data(from, &original) &&
                   write_copy(copy, from, &original);

    close(from);
    return is_made;
}

bool file_copies_add(const char *path, size_t prefix_size)
{
    size_t size = strlen(path) + 1;

    if (copies.count == COPY_LIMIT || copies.bytes >= MOST_BYTES ||
        copies.paths_size + size > PATH_ROOM)
        return false;

    struct copy *copy = &copies.items[copies.count];

    copy->path = memcpy(copies.paths + copies.paths_size, path, size);
    copy->original = copy->path + prefix_size;
    if (!make_copy(copy))
        return false;
    copies.count++;
    copies.paths_size += size;
    copies.bytes += copy->status.st_size;
    return true;
}

bool file_copies_include(ino_t inode)
{
    for (size_t i = 0; i < copies.count; i++)
        if (copies.items[i].status.st_ino == inode)
            return true;
    return false;
}

static bool is_same_time(struct timespec one, struct timespec other)
{
    return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

static bool has_original_bytes(const struct copy *copy)
{
    int own = open(copy->path, O_RDONLY | O_CLOEXEC);
    int original = open(copy->original, O_RDONLY | O_CLOEXEC);
    char bytes[2][4096];
    ssize_t size;

    while ((size = read(own, bytes[0], sizeof bytes[0])) > 0 &&
           read(original, bytes[1], sizeof bytes[1]) == size &&
           memcmp(bytes[0], bytes[1], (size_t)size) == 0)
        continue;
    close(original);
    close(own);
    return size == 0;
}

/* A program may set the time back, and a write through a mapping does not move it. So the bytes are
   compared too, but only of a file that shows some sign of use. */
static bool is_untouched(const struct copy *copy, const struct stat *now)
{
    const struct stat *made = &copy->status;
    bool is_unused = !copy->is_written && is_same_time(now->st_atim, made->st_atim) &&
                     is_same_time(now->st_ctim, made->st_ctim);

    return now->st_mode == made->st_mode && now->st_size == made->st_size &&
           is_same_time(now->st_mtim, made->st_mtim) && (is_unused || has_original_bytes(copy));
}

static void refresh(struct copy *copy)
{
    struct stat now;
    bool is_there =
        lstat(copy->path, &now) == 0 && S_ISREG(now.st_mode) && now.st_ino == copy->status.st_ino;

    if (is_there && is_untouched(copy, &now))
        return;
    copy->is_written = true;
    /* In place if possible, since the process that waits at its first read may have it open. */
    if (is_there && chmod(copy->path, copy->status.st_mode) == 0 && make_copy(copy))
        return;
    unlink(copy->path);
    make_copy(copy);
}

void file_copies_refresh(bool looks_at_all)
{
    for (struct copy *copy = copies.items; copy < copies.items + copies.count; copy++)
        if (looks_at_all || copy->is_written)
            refresh(copy);
}
