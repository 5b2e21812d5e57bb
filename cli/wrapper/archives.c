#include "cli/wrapper/archives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/manifest.h"

/* The value of -L or -l, which may be attached or follow it. */
static const char *value_of(const string_array *arguments, char *const *option)
{
    const char *attached = *option + strlen("-L");

    return *attached || option + 1 == arguments->items + arguments->count ? attached : option[1];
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

    array_each(argument, arguments) {
        if (is_found || !text_starts_with(*argument, "-L"))
            continue;

        const char *folder = value_of(arguments, argument);
        char *path =
            *name == ':' ? path_join(folder, name + 1) : string_format("%s/lib%s.a", folder, name);

        is_found = add_if_there(manifest, path);
        free(path);
    }
}

void archives_write(int fd, const string_array *arguments)
{
    struct buffer manifest = {0};

    array_each(argument, arguments) {
        if (text_starts_with(*argument, "-l"))
            add_library(&manifest, arguments, value_of(arguments, argument));
        else if (text_ends_with(*argument, ".a"))
            add_if_there(&manifest, *argument);
    }
    dprintf(fd, ".pushsection " MANIFEST_SECTION ",\"MS\",@progbits,1\n");
    for (size_t i = 0; i < manifest.size; i++)
        dprintf(fd, ".byte %d\n", manifest.data[i]);
    dprintf(fd, ".popsection\n");
    buffer_free(&manifest);
}
