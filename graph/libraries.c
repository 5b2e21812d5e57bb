#include "graph/libraries.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "graph/elf_file.h"

struct finder {
    const char *folder;
    struct interned *paths;
};

static void add_if_there(const struct finder *finder, const char *name)
{
    char *joined = *name == '/' ? string_copy(name) : path_join(finder->folder, name);
    char *path = path_absolute(joined);

    if (file_exists(path) && !folder_exists(path))
        intern_text(finder->paths, path);
    free(path);
    free(joined);
}

static void add_library(const struct finder *finder, const char *user, const char *search,
                        const char *library)
{
    char *origin = path_parent(user), *list = string_copy(search), *rest = NULL;

    if (strchr(library, '/'))
        add_if_there(finder, library);
    for (char *folder = strtok_r(list, ":", &rest); folder; folder = strtok_r(NULL, ":", &rest)) {
        size_t skip = text_starts_with(folder, "$ORIGIN")     ? strlen("$ORIGIN")
                      : text_starts_with(folder, "${ORIGIN}") ? strlen("${ORIGIN}")
                                                              : 0;
        char *path = string_format("%s%s/%s", skip ? origin : "", folder + skip, library);

        add_if_there(finder, path);
        free(path);
    }
    free(list);
    free(origin);
}

static void read_needs(const struct finder *finder, const char *path, Elf *elf, Elf_Data *data,
                       size_t names)
{
    const char *variable = getenv("LD_LIBRARY_PATH");
    struct buffer search = {0};
    GElf_Dyn entry;

    buffer_printf(&search, ".:%s", variable ? variable : "");
    for (int i = 0; gelf_getdyn(data, i, &entry); i++)
        if ((entry.d_tag == DT_RPATH || entry.d_tag == DT_RUNPATH) &&
            elf_strptr(elf, names, entry.d_un.d_val))
            buffer_printf(&search, ":%s", elf_strptr(elf, names, entry.d_un.d_val));
    for (int i = 0; gelf_getdyn(data, i, &entry); i++)
        if (entry.d_tag == DT_NEEDED && elf_strptr(elf, names, entry.d_un.d_val))
            add_library(finder, path, buffer_text(&search),
                        elf_strptr(elf, names, entry.d_un.d_val));
    buffer_free(&search);
}

static void add_needs(const struct finder *finder, const char *path)
{
    struct elf_file file;
    struct error ignored;
    GElf_Shdr header;

    if (elf_file_open(&file, path, &ignored) < 0)
        return;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file.elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC)
            read_needs(finder, path, file.elf, elf_getdata(section, NULL), header.sh_link);
    elf_file_close(&file);
}

void libraries_find(const struct program *program, const char *folder, struct interned *paths)
{
    const struct finder finder = {folder, paths};

    array_each(module, &program->modules)
        intern_text(paths, module->path);
    for (uint32_t i = 0; i < paths->strings.count; i++)
        add_needs(&finder, (const char *)paths->strings.items[i].data);
}
