#include "patchmap/diff/paths.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "patchmap/diff/hunks.h"

static bool has_extension(const char *path, const char *list)
{
    const char *dot = strrchr(path_base(path), '.');
    const char *found = dot && dot[1] ? strstr(list, dot) : NULL;

    while (found && found[strlen(dot)] != ' ')
        found = strstr(found + 1, dot);
    return found != NULL;
}

bool path_is_header(const char *path)
{
    return has_extension(path, ".h .H .hh .hp .hpp .hxx .h++ .inc .inl .ipp .tcc .tpp .def .tbl ");
}

bool path_is_source(const char *path)
{
    return path_is_header(path) || has_extension(path, ".c .C .cc .cp .cpp .cxx .c++ ");
}

bool path_is_regular(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool source_read(const char *folder, const char *name, struct buffer *text)
{
    char *path = *name == '/' ? string_copy(name) : path_join(folder, name);
    struct error ignored;
    bool is_read = path_is_regular(path) && file_read(path, SOURCE_LIMIT, text, &ignored) == 0;

    free(path);
    if (!is_read)
        buffer_clear(text);
    lines_normalise(text);
    return is_read;
}
