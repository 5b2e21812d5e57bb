#include "ci/project/build/recipe.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/job.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

#define MAKE "make -k -j$(nproc)"
/* That query makes CMake list its targets. */
#define CMAKE                                                                                      \
    "mkdir -p " BUILD_FOLDER "/.cmake/api/v1/query && touch " BUILD_FOLDER                         \
    "/.cmake/api/v1/query/codemodel-v2 && cmake -G 'Unix Makefiles' -DCMAKE_BUILD_TYPE=None "      \
    "-DBUILD_SHARED_LIBS=OFF -B " BUILD_FOLDER " -S"
#define MESON "meson setup --buildtype=plain --default-library=static " BUILD_FOLDER
#define CONFIGURE "sh ./configure --disable-shared --disable-maintainer-mode"
#define REGENERATE "autoreconf -fi && "

enum {
    DEEPEST_BUILD_FILE = 2
};

static bool has_file(const struct tree *tree, const char *folder, const char *name)
{
    char *path = strcmp(folder, ".") == 0 ? string_copy(name) : path_join(folder, name);
    bool has = tree_has(tree, path);

    free(path);
    return has;
}

static void add_out_of_tree(const struct tree *tree, const char *folder, enum build_system system,
                            recipe_array *recipes)
{
    const char *make =
        system == SYSTEM_CMAKE ? MAKE " -C " BUILD_FOLDER : "ninja -k 0 -C " BUILD_FOLDER;
    struct buffer command = {0};
    string_array lean = {0};

    buffer_append_text(&command, system == SYSTEM_CMAKE ? CMAKE : MESON);
    command_add(&command, folder);
    array_push(recipes, {system, string_copy(buffer_text(&command)), string_copy(make)});
    lean_options_find(tree, system, &lean);
    command_add_all(&command, &lean);
    if (lean.count)
        array_push(recipes, {system, string_copy(buffer_text(&command)), string_copy(make)});
    string_array_free(&lean);
    buffer_free(&command);
}

static void add_in_tree(recipe_array *recipes, enum build_system system, const char *configure,
                        const char *folder)
{
    struct buffer word = {0};

    command_add(&word, folder);
    if (strcmp(folder, ".") == 0)
        array_push(recipes, {system, string_copy(configure), string_copy(MAKE)});
    else
        array_push(recipes, {system,
                             *configure ? string_format("(cd %s && %s)", word.data, configure)
                                        : string_copy(""),
                             string_format(MAKE " -C %s", word.data)});
    buffer_free(&word);
}

static void add_autotools(const struct tree *tree, const char *folder, recipe_array *recipes)
{
    static const char *const scripts[] = {"autogen.sh", "bootstrap", "bootstrap.sh",
                                          "buildconf.sh"};
    /* Without Automake, nothing says that the Makefile knows of headers. */
    enum build_system system =
        has_file(tree, folder, "Makefile.am") ? SYSTEM_AUTOTOOLS : SYSTEM_MAKE;

    if (has_file(tree, folder, "configure"))
        add_in_tree(recipes, system, CONFIGURE, folder);
    add_in_tree(recipes, system, REGENERATE CONFIGURE, folder);
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        char *command = string_format("NOCONFIGURE=1 ./%s && " CONFIGURE, scripts[i]);

        if (has_file(tree, folder, scripts[i]))
            add_in_tree(recipes, system, command, folder);
        free(command);
    }
}

/* The rest of the line that starts so, or NULL. */
static const char *after_start(const char *text, const char *start)
{
    for (const char *at = text; (at = strstr(at, start)); at++)
        if (at == text || at[-1] == '\n')
            return at + strlen(start);
    return NULL;
}

static bool only_prints_help(const char *makefile)
{
    const char *goal = after_start(makefile, ".DEFAULT_GOAL");
    struct bytes line;

    if (goal)
        return text_starts_with(goal + strspn(goal, " \t:?="), "help");
    for (struct bytes rest = text_bytes(makefile); text_next_line(&rest, &line);) {
        const char *start = (const char *)line.data, *end = start + strcspn(start, ":=#\n");

        if (!strchr(".\t %", *start) && *end == ':' && end[strspn(end, ":")] != '=')
            return text_starts_with(start, "help");
    }
    return false;
}

/* Without the build's own compilations, the harnesses would lack its flags. */
static void add_make(const struct tree *tree, const char *folder, const char *name,
                     recipe_array *recipes)
{
    static const char *const goals[] = {"all:", "build:", "lib:"};
    char *path = path_join(folder, name);
    struct buffer text = {0};

    add_in_tree(recipes, SYSTEM_MAKE, "", folder);
    source_read(tree->root, path, &text);
    for (size_t i = 0; only_prints_help(buffer_text(&text)) && i < COUNT_OF(goals); i++) {
        char **make = &recipes->items[recipes->count - 1].make, *plain = *make;

        if (!after_start(buffer_text(&text), goals[i]))
            continue;
        *make = string_format("%s %.*s", plain, (int)strlen(goals[i]) - 1, goals[i]);
        free(plain);
        break;
    }
    buffer_free(&text);
    free(path);
}

static void add_for_folder(const struct tree *tree, const char *folder, recipe_array *recipes)
{
    if (has_file(tree, folder, "CMakeLists.txt"))
        add_out_of_tree(tree, folder, SYSTEM_CMAKE, recipes);
    if (has_file(tree, folder, "meson.build"))
        add_out_of_tree(tree, folder, SYSTEM_MESON, recipes);
    if (has_file(tree, folder, "configure.ac") || has_file(tree, folder, "configure.in"))
        add_autotools(tree, folder, recipes);
    else if (has_file(tree, folder, "configure"))
        add_in_tree(recipes, SYSTEM_MAKE, "./configure", folder);
    if (has_file(tree, folder, "GNUmakefile"))
        add_make(tree, folder, "GNUmakefile", recipes);
    else if (has_file(tree, folder, "makefile"))
        add_make(tree, folder, "makefile", recipes);
    else if (has_file(tree, folder, "Makefile"))
        add_make(tree, folder, "Makefile", recipes);
}

/* Some projects keep their build files in a subfolder, such as src or build/cmake. */
static void add_for_subfolders(const struct tree *tree, uint32_t depth, recipe_array *recipes)
{
    string_array folders = {0};

    array_each(path, &tree->files) {
        if (path_depth(*path) != depth || !path_is_build_script(*path) || **path == '.' ||
            path_is_auxiliary(*path) || path_is_vendored(*path) ||
            path_fits(*path, "*win32* *windows* *msvc* po/*"))
            continue;

        char *folder = path_parent(*path);

        strings_add(&folders, folder);
        free(folder);
    }
    array_each(folder, &folders)
        add_for_folder(tree, *folder, recipes);
    string_array_free(&folders);
}

static void guess(const struct tree *tree, bool is_package, recipe_array *recipes)
{
    if (is_package)
        array_push(recipes, {SYSTEM_DEBIAN, string_copy(""),
                             string_copy("set -a && eval \"$(dpkg-architecture)\" && "
                                         "DEB_BUILD_OPTIONS=\"nocheck nodoc parallel=$(nproc)\" && "
                                         "make -f debian/rules build-arch")});

    uint32_t before = recipes->count;

    add_for_folder(tree, ".", recipes);
    for (uint32_t depth = 1; recipes->count == before && depth <= DEEPEST_BUILD_FILE; depth++)
        add_for_subfolders(tree, depth, recipes);
    if (!recipes->count)
        array_push(recipes, {SYSTEM_NONE, string_copy(""), string_copy("")});
}

/* What gimlet init has written down is then built as well as if it had been guessed. */
void recipes_find(const struct tree *tree, const char *given, bool is_package,
                  recipe_array *recipes)
{
    recipe_array guesses = {0};

    guess(tree, is_package, given ? &guesses : recipes);
    array_each(recipe, &guesses) {
        char *text = recipe_text(recipe);

        if (strcmp(text, given) == 0)
            array_push(recipes,
                       {recipe->system, string_copy(recipe->configure), string_copy(recipe->make)});
        free(text);
    }
    if (!recipes->count)
        array_push(recipes, {SYSTEM_GIVEN, string_copy(""), string_copy(given)});
    recipes_free(&guesses);
}

static bool names_any(const string_array *paths, const char *patterns)
{
    array_each(path, paths)
        if (path_fits(path_base(*path), patterns))
            return true;
    return false;
}

const struct recipe *recipe_for_edits(const recipe_array *recipes, const struct recipe *recipe,
                                      const string_array *edited)
{
    const struct recipe *next = recipe + 1;
    bool is_outdated =
        (names_any(edited, "configure.ac configure.in *.m4") && !names_any(edited, "configure")) ||
        (names_any(edited, "*.am") && !names_any(edited, "Makefile.in"));

    /* add_autotools() puts the two side by side. */
    return is_outdated && next < recipes->items + recipes->count &&
                   strstr(recipe->configure, CONFIGURE) && strcmp(recipe->make, next->make) == 0 &&
                   strstr(next->configure, REGENERATE)
               ? next
               : recipe;
}

void recipes_free(recipe_array *recipes)
{
    array_each(recipe, recipes) {
        free(recipe->configure);
        free(recipe->make);
    }
    array_free(recipes);
}

const char *recipe_name(const struct recipe *recipe)
{
    static const char *const names[] = {
        [SYSTEM_GIVEN] = "the build command",
        [SYSTEM_DEBIAN] = "debian/rules",
        [SYSTEM_CMAKE] = "CMake",
        [SYSTEM_MESON] = "Meson",
        [SYSTEM_AUTOTOOLS] = "autotools",
        [SYSTEM_MAKE] = "Make",
        [SYSTEM_NONE] = "no build system",
    };

    return names[recipe->system];
}

char *recipe_text(const struct recipe *recipe)
{
    return string_format("%s%s%s", recipe->configure, *recipe->configure ? " && " : "",
                         recipe->make);
}

bool recipe_tracks_headers(const struct recipe *recipe)
{
    return recipe->system == SYSTEM_CMAKE || recipe->system == SYSTEM_MESON ||
           recipe->system == SYSTEM_AUTOTOOLS;
}
