#include "runtime/work_folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "common/base/hash.h"
#include "runtime/channel.h"
#include "runtime/file_copies.h"

#define MIRROR_NAME ".root"

enum {
    FILE_SIZE_LIMIT = 256 << 20,
    /* These bound the time that a start takes. The working folder itself is always whole. */
    FOLDER_LIMIT = 96,
    LINK_LIMIT = 2000,
    LINKS_PER_ANCESTOR = 1000,
    DEPTH_LIMIT = 64,
    /* After the first runs of a search, what none has written to is looked at only so often. */
    FIRST_RUNS = 16,
    RUNS_PER_LOOK = 512,
};

struct folder {
    const char *real; /* absolute; empty for the root */
    uint32_t most_links;
    uint64_t links; /* the sum of its entries' hashes, to see that they are still the same */
    bool is_written;
};

/* Nothing here may allocate, since every run starts from the server's heap. */
static struct {
    char scratch[PATH_LIMIT];
    char variable[sizeof "TMPDIR=" + PATH_LIMIT];
    const char *input_name;
    uint32_t count, link_count, runs;
    struct folder folders[FOLDER_LIMIT];
    size_t names_size;
    char names[FOLDER_LIMIT * PATH_LIMIT];
} work;

/* A folder that has this time has not changed since it was tidied, however coarse the clock. */
static const struct timespec tidy_times[2] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1000000000}};

struct listing {
    int fd;
    ssize_t size, next;
    char entries[2048] __attribute__((aligned(8)));
};

static const struct dirent64 *next_entry(struct listing *listing)
{
    for (;;) {
        if (listing->next >= listing->size) {
            listing->next = 0;
            listing->size = getdents64(listing->fd, listing->entries, sizeof listing->entries);
            if (listing->size <= 0)
                return NULL;
        }

        const struct dirent64 *entry = (const void *)(listing->entries + listing->next);

        listing->next += entry->d_reclen;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return entry;
    }
}

static int open_folder(int parent, const char *path)
{
    return openat(parent, path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* Follows no link. */
static void remove_tree(int parent, const char *name, int depth)
{
    struct stat status;

    if (unlinkat(parent, name, 0) == 0 || depth == DEPTH_LIMIT ||
        fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0 || !S_ISDIR(status.st_mode))
        return;
    /* Archives hold folders that cannot be written to. */
    if (fchmodat(parent, name, S_IRWXU, 0) < 0)
        return;

    struct listing listing = {.fd = open_folder(parent, name)};

    for (const struct dirent64 *entry; (entry = next_entry(&listing));)
        remove_tree(listing.fd, entry->d_name, depth + 1);
    close(listing.fd);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static bool join(char path[PATH_LIMIT], const char *first, const char *middle, const char *last)
{
    return snprintf(path, PATH_LIMIT, "%s%s%s", first, middle, last) < PATH_LIMIT;
}

static bool mirror_path(char path[PATH_LIMIT], const char *real)
{
    return join(path, work.scratch, "/" MIRROR_NAME, real);
}

static struct folder *find_folder(const char *real)
{
    for (uint32_t i = 0; i < work.count; i++)
        if (strcmp(work.folders[i].real, real) == 0)
            return &work.folders[i];
    return NULL;
}

static bool add_folder(const char *real, size_t length, uint32_t most_links)
{
    char *copy = work.names + work.names_size, path[PATH_LIMIT];

    if (work.count == FOLDER_LIMIT)
        return false;
    memcpy(copy, real, length);
    copy[length] = '\0';
    if (!mirror_path(path, copy) || mkdir(path, S_IRWXU) < 0)
        return false;
    work.names_size += length + 1;
    work.folders[work.count++] = (struct folder){.real = copy, .most_links = most_links};
    return true;
}

static bool deserves_mirror(const struct dirent64 *entry, const char *real)
{
    struct stat status;

    /* The size of a folder is a fair measure of how many entries it has. */
    return entry->d_type == DT_DIR && entry->d_name[0] != '.' && work.link_count < LINK_LIMIT &&
           strcmp(real, work.scratch) != 0 && stat(real, &status) == 0 &&
           status.st_size <= 8 * PAGE;
}

static bool add_copy(const struct dirent64 *entry, const char *real)
{
    char path[PATH_LIMIT];

    return entry->d_type == DT_REG && mirror_path(path, real) &&
           file_copies_add(path, strlen(path) - strlen(real));
}

/* With `descends`, entries become folders of the mirror and copies, as long as there is room. */
static void make_links(const struct folder *folder, int mirror, bool descends)
{
    struct listing listing = {.fd = open_folder(AT_FDCWD, *folder->real ? folder->real : "/")};
    uint32_t left = folder->most_links;
    char real[PATH_LIMIT];

    for (const struct dirent64 *entry; left && (entry = next_entry(&listing)); left--) {
        if (!join(real, folder->real, "/", entry->d_name))
            continue;
        if (entry->d_type == DT_DIR && find_folder(real))
            mkdirat(mirror, entry->d_name, S_IRWXU);
        else if (!descends || !(deserves_mirror(entry, real) ? add_folder(real, strlen(real), NONE)
                                                             : add_copy(entry, real)))
            work.link_count += symlinkat(real, mirror, entry->d_name) == 0 && descends;
    }
    close(listing.fd);
}

static uint64_t hash_entry(const struct dirent64 *entry)
{
    uint64_t hash = entry->d_ino;

    for (const char *letter = entry->d_name; *letter; letter++)
        hash = hash_combine(hash, (uint8_t)*letter);
    return hash;
}

/* Removes all but the folders of the mirror, the copies and, if so asked, links. Returns the sum of
   the hashes of the folders and links that stay. */
static uint64_t sweep(const struct folder *folder, int mirror, bool keeps_links)
{
    struct listing listing = {.fd = mirror};
    char real[PATH_LIMIT];
    uint64_t sum = 0;

    lseek(mirror, 0, SEEK_SET);
    for (const struct dirent64 *entry; (entry = next_entry(&listing));) {
        if (entry->d_type == DT_DIR
                ? join(real, folder->real, "/", entry->d_name) && find_folder(real)
                : entry->d_type == DT_LNK && keeps_links)
            sum += hash_entry(entry);
        else if (entry->d_type != DT_REG || !file_copies_include(entry->d_ino))
            remove_tree(mirror, entry->d_name, 0);
    }
    return sum;
}

/* Puts the folder's mode back, which leaves no trace in its time and may forbid looking inside.
   Returns whether anything had changed. */
static bool unlock_if_changed(const char *path)
{
    struct stat status;

    if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode))
        return true;
    if ((status.st_mode & ACCESSPERMS) == S_IRWXU)
        return status.st_mtim.tv_sec != tidy_times[1].tv_sec;
    chmod(path, S_IRWXU);
    return true;
}

static void fill_folder(struct folder *folder, bool descends)
{
    char path[PATH_LIMIT];
    int mirror = mirror_path(path, folder->real) ? open_folder(AT_FDCWD, path) : -1;

    make_links(folder, mirror, descends);
    folder->links = sweep(folder, mirror, true);
    futimens(mirror, tidy_times);
    close(mirror);
}

/* Returns whether it had changed. */
static bool tidy_folder(struct folder *folder)
{
    char path[PATH_LIMIT];

    if (!mirror_path(path, folder->real) || !unlock_if_changed(path))
        return false;

    int mirror = open_folder(AT_FDCWD, path);

    if (sweep(folder, mirror, true) != folder->links) {
        sweep(folder, mirror, false);
        /* First, or a link would take the place of a copy that is gone. */
        file_copies_refresh(true);
        fill_folder(folder, false);
    }
    futimens(mirror, tidy_times);
    close(mirror);
    return true;
}

/* A copy that has been renamed to the input must not be written over, since it may be open. */
static void tidy_beside_input(void)
{
    if (!unlock_if_changed(work.scratch))
        return;

    struct listing listing = {.fd = open_folder(AT_FDCWD, work.scratch)};

    for (const struct dirent64 *entry; (entry = next_entry(&listing));)
        if (strcmp(entry->d_name, entry->d_type == DT_REG ? work.input_name : MIRROR_NAME) != 0 ||
            file_copies_include(entry->d_ino))
            remove_tree(listing.fd, entry->d_name, 0);
    futimens(listing.fd, tidy_times);
    close(listing.fd);
}

void work_folder_empty(bool is_thorough)
{
    bool looks_at_all = is_thorough || ++work.runs <= FIRST_RUNS || work.runs % RUNS_PER_LOOK == 0;

    tidy_beside_input();
    for (struct folder *folder = work.folders; folder < work.folders + work.count; folder++)
        if (looks_at_all || folder->is_written)
            folder->is_written |= tidy_folder(folder);
    file_copies_refresh(looks_at_all);
}

/* A write past the limit fails, as on a full disk. */
static void limit_file_size(void)
{
    struct rlimit limit;

    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(limit.rlim_cur, (rlim_t)FILE_SIZE_LIMIT);
    setrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
}

static bool add_working_folder(const char *real)
{
    for (const char *slash = real; slash && slash[1]; slash = strchr(slash + 1, '/'))
        if (!add_folder(real, (size_t)(slash - real), LINKS_PER_ANCESTOR))
            return false;
    return add_folder(real, real[1] ? strlen(real) : 0, NONE);
}

void work_folder_enter(void)
{
    const char *input = channel.requests->setup.input_path;
    char real[PATH_LIMIT], *path = channel.results->work_folder;

    work.input_name = strrchr(input, '/') + 1;
    memcpy(work.scratch, input, (size_t)(work.input_name - input - 1));
    if (!getcwd(real, sizeof real) || !add_working_folder(real) || !mirror_path(path, real) ||
        chdir(path) < 0)
        channel_give_up("a scratch copy of its working folder cannot be made");

    uint32_t working = work.count - 1;

    work.folders[working].is_written = true;
    /* The list grows as it is gone through, so the nearest folders come first. */
    for (uint32_t i = 0; i < work.count; i++)
        fill_folder(&work.folders[i], i >= working);
    limit_file_size();
    snprintf(work.variable, sizeof work.variable, "TMPDIR=%s", work.scratch);
    putenv(work.variable);
}
