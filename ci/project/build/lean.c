/*
 * The options that leave a project's tests, examples, documentation and bindings out of its build.
 * Those often need packages or downloads that its library does not.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/build/recipe.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "patchmap/diff/paths.h"

enum {
    NAME_SIZE = 128
};

static bool turns_on_an_extra(const char *option)
{
    return path_fits(option,
                     "*test* *doc *docs *documentation *example* *sample* *bench* *python*") &&
           !path_fits(option, "*without* no[-_]* *[-_]no[-_]* *disable* *skip* *latest*");
}

/* `rest` follows the option's name. NULL if the option is no switch. */
static const char *meson_off(const char *rest)
{
    const char *type = strstr(rest, "type");
    char name[NAME_SIZE] = "";

    if (type)
        sscanf(type, "type : '%127[a-z]", name);
    return strcmp(name, "boolean") == 0   ? "false"
           : strcmp(name, "feature") == 0 ? "disabled"
                                          : NULL;
}

static void add_options_of(const char *text, enum build_system system, string_array *options)
{
    for (const char *at = text; (at = strcasestr(at, "option")); at++) {
        char name[NAME_SIZE];
        int end = 0;

        sscanf(at + strlen("option"), " %*[( \t\n']%127[-A-Za-z0-9_]%n", name, &end);

        const char *off = system == SYSTEM_CMAKE ? "OFF" : meson_off(at + strlen("option") + end);

        if (!end || !off || !turns_on_an_extra(name))
            continue;

        char *option = string_format("-D%s=%s", name, off);

        strings_add(options, option);
        free(option);
    }
}

void lean_options_find(const struct tree *tree, enum build_system system, string_array *options)
{
    const char *files =
        system == SYSTEM_CMAKE ? "CMakeLists.txt *.cmake" : "meson.options meson_options.txt";
    struct buffer text = {0};

    if (system == SYSTEM_CMAKE)
        strings_add(options, "-DBUILD_TESTING=OFF");
    array_each(path, &tree->files)
        if (path_fits(path_base(*path), files) && !path_is_vendored(*path) &&
            source_read(tree->root, *path, &text))
            add_options_of(buffer_text(&text), system, options);
    buffer_free(&text);
}
