#include "cli/wrapper/archives.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "common/formats/manifest.h"

enum {
    INPUT_SIZE_LIMIT = 1 << 30
};

/* The value of -L or -l, which may be attached or follow it. */
static const char *value_of(const string_array *arguments, char *const *option)
{
    const char *attached = *option + strlen("-L");

    return *attached || option + 1 == arguments->items + arguments->count ? attached : option[1];
}

static bool add_if_there(string_array *paths, const char *name)
{
    char *path = path_absolute(name);
    bool is_there = file_exists(path);

    if (is_there)
        array_push(paths, string_copy(path));
    free(path);
    return is_there;
}

/* If the linker takes a shared library instead, that has the same functions, so none is missed. */
static void add_library(string_array *paths, const string_array *arguments, const char *name)
{
    bool is_found = false;

    array_each(argument, arguments) {
        if (is_found || !text_starts_with(*argument, "-L"))
            continue;

        const char *folder = value_of(arguments, argument);
        char *path =
            *name == ':' ? path_join(folder, name + 1) : string_format("%s/lib%s.a", folder, name);

        is_found = add_if_there(paths, path);
        free(path);
    }
}

static void list_archives(const string_array *arguments, string_array *paths)
{
    array_each(argument, arguments) {
        if (text_starts_with(*argument, "-l"))
            add_library(paths, arguments, value_of(arguments, argument));
        else if (text_ends_with(*argument, ".a"))
            add_if_there(paths, *argument);
    }
}

bool inputs_mention(const string_array *arguments, const char *symbol)
{
    string_array paths = {0};
    struct buffer content = {0};
    bool is_found = false;

    list_archives(arguments, &paths);
    array_each(argument, arguments)
        if (text_ends_with(*argument, ".o") || strstr(path_base(*argument), ".so"))
            add_if_there(&paths, *argument);
    array_each(path, &paths)
        is_found = is_found ||
                   (file_read(*path, INPUT_SIZE_LIMIT, &content, &(struct error){0}) == 0 &&
                    content.size && memmem(content.data, content.size, symbol, strlen(symbol)));
    buffer_free(&content);
    string_array_free(&paths);
    return is_found;
}

void archives_write(int fd, const string_array *arguments)
{
    struct buffer manifest = {0};
    string_array paths = {0};

    list_archives(arguments, &paths);
    array_each(path, &paths)
        manifest_write(&manifest, MANIFEST_ARCHIVE, 0, *path);
    string_array_free(&paths);
    dprintf(fd, ".pushsection " MANIFEST_SECTION ",\"MS\",@progbits,1\n");
    for (size_t i = 0; i < manifest.size; i++)
        dprintf(fd, ".byte %d\n", manifest.data[i]);
    dprintf(fd, ".popsection\n");
    buffer_free(&manifest);
}
