#include "classifier/source.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"

int source_file_read(struct source_file *file, const char *path, struct error *error)
{
    struct error cause;
    struct stat status;

    *file = (struct source_file){0};
    /* Reading a pipe would wait for ever, or take the compiler's own input. */
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return error_set(error, "%s is not a regular file", path);
    if (file_read(path, CODE_SIZE_LIMIT, &file->text, error) < 0)
        return -1;
    text_decode(&file->text);
    if (survey_read(&file->survey, buffer_bytes(&file->text), &cause) < 0)
        return error_set(error, "%s: %s", path, cause.message);
    return 0;
}

void source_file_free(struct source_file *file)
{
    survey_free(&file->survey);
    buffer_free(&file->text);
}

static bool is_source_name(const char *name)
{
    static const char *const endings[] = {".c",   ".h",   ".cc",  ".cpp", ".cxx", ".c++", ".hh",
                                          ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc"};
    const char *dot = strrchr(name, '.');

    for (size_t i = 0; dot && i < COUNT_OF(endings); i++)
        if (strcasecmp(dot, endings[i]) == 0)
            return true;
    return false;
}

static int find_below(const char *folder, string_array *paths, const struct notices *notices,
                      struct error *error)
{
    string_array names = {0};
    int status = folder_list(folder, &names, error);

    array_each(name, &names) {
        char *path = path_join(folder, *name);
        struct stat entry;

        if (**name == '.' || lstat(path, &entry) < 0) {
            free(path);
            continue;
        }
        if (S_ISDIR(entry.st_mode) && find_below(path, paths, notices, error) < 0)
            notice(notices, "skipping a folder: %s", error->message);
        if (!S_ISDIR(entry.st_mode) && is_source_name(*name))
            array_push(paths, path);
        else
            free(path);
    }
    string_array_free(&names);
    return status;
}

int source_files_find(const char *path, string_array *paths, const struct notices *notices,
                      struct error *error)
{
    struct stat status;

    if (stat(path, &status) < 0)
        return error_errno(error, "cannot open %s", path);
    if (S_ISDIR(status.st_mode))
        return find_below(path, paths, notices, error);
    array_push(paths, string_copy(path));
    return 0;
}
