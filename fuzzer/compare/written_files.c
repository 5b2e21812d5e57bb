#include "fuzzer/compare/written_files.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"

/* Below it the user's folders are mirrored, with copies of small files: see runtime/work_folder.h.
 */
#define MIRROR ".root/"

enum {
    FILES_COMPARED = 64,
    FOLDERS_SEARCHED = 512,
};

struct timespec written_files_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

static int compare_times(struct timespec a, struct timespec b)
{
    return a.tv_sec != b.tv_sec ? ORDER(a.tv_sec, b.tv_sec) : ORDER(a.tv_nsec, b.tv_nsec);
}

/* A copy may have been made just before the run, but it has the time of its original. */
static bool is_written(const char *path, const char *name, struct timespec start)
{
    struct stat status, original;

    if (lstat(path, &status) < 0 || !S_ISREG(status.st_mode) ||
        compare_times(status.st_ctim, start) < 0)
        return false;
    return *name != '/' || stat(name, &original) < 0 ||
           compare_times(status.st_mtim, original.st_mtim) != 0;
}

/* For a file in the mirror, the absolute path at which it would be without Gimlet. */
static const char *name_of(const char *path, const char *scratch)
{
    const char *name = path + strlen(scratch) + 1;

    return strncmp(name, MIRROR, strlen(MIRROR)) == 0 ? name + strlen(MIRROR) - 1 : name;
}

/* The mirror has thousands of links, which the type of an entry rules out without a system call. */
static void list_folder(const char *folder, string_array *folders, string_array *files)
{
    DIR *stream = opendir(folder);

    for (const struct dirent *entry; stream && (entry = readdir(stream));)
        if (entry->d_type != DT_LNK && strcmp(entry->d_name, ".") != 0 &&
            strcmp(entry->d_name, "..") != 0)
            array_push(entry->d_type == DT_DIR ? folders : files, path_join(folder, entry->d_name));
    if (stream)
        closedir(stream);
}

static int by_last_name(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    int order = strcmp(path_base(a), path_base(b));

    return order ? order : strcmp(a, b);
}

void written_files_add(struct transcript *transcript, const char *input_path, struct timespec start)
{
    string_array folders = {0}, files = {0};
    uint32_t count = 0;

    array_push(&folders, path_parent(input_path));
    for (uint32_t i = 0; i < MIN(folders.count, (uint32_t)FOLDERS_SEARCHED); i++)
        list_folder(folders.items[i], &folders, &files);
    array_sort(&files, by_last_name);
    array_each(path, &files) {
        const char *name = name_of(*path, folders.items[0]);

        if (strcmp(*path, input_path) != 0 && is_written(*path, name, start) &&
            count++ < FILES_COMPARED)
            transcript_add_file(transcript, name, *path);
    }
    string_array_free(&folders);
    string_array_free(&files);
}
