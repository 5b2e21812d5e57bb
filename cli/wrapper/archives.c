#include "cli/wrapper/archives.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/manifest.h"

/* The value of an option such as -L, which may be attached or follow it. NULL for any other. */
static const char *value_of(const string_array *arguments, uint32_t index, const char *option)
{
    const char *argument = arguments->items[index];

    if (!text_starts_with(argument, option))
        return NULL;
    if (argument[2])
        return argument + 2;
    return index + 1 < arguments->count ? arguments->items[index + 1] : NULL;
}

static bool add_if_there(struct buffer *manifest, const char *name)
{
    char *path = path_absolute(name);
    bool is_there = file_exists(path);

    if (is_there)
        manifest_write(manifest, MANIFEST_ARCHIVE, 0, path);
    free(path);
    return is_there;
}

/* If the linker takes a shared library instead, that has the same functions, so none is missed. */
static void add_library(struct buffer *manifest, const string_array *arguments, const char *name)
{
    bool is_found = false;

    for (uint32_t i = 0; i < arguments->count && !is_found; i++) {
        const char *folder = value_of(arguments, i, "-L");

        if (!folder)
            continue;

        char *path =
            *name == ':' ? path_join(folder, name + 1) : string_format("%s/lib%s.a", folder, name);

        is_found = add_if_there(manifest, path);
        free(path);
    }
}

void archives_write(int fd, const string_array *arguments)
{
    struct buffer manifest = {0};

    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *library = value_of(arguments, i, "-l");

        if (library)
            add_library(&manifest, arguments, library);
        else if (text_ends_with(arguments->items[i], ".a"))
            add_if_there(&manifest, arguments->items[i]);
    }
    dprintf(fd, ".pushsection " MANIFEST_SECTION ",\"MS\",@progbits,1\n");
    for (size_t i = 0; i < manifest.size; i++)
        dprintf(fd, ".byte %d\n", manifest.data[i]);
    dprintf(fd, ".popsection\n");
    buffer_free(&manifest);
}
