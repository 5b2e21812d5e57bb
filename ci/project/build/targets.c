/* The targets that CMake and Meson list. Most of a whole build is often its tests. */
#include <stdlib.h>
#include <string.h>

#include "ci/project/build/recipe.h"
#include "ci/project/job.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/json.h"
#include "common/base/text.h"

struct selection {
    const char *root;
    const string_array *sources;
    bool with_products;
    struct buffer *command;
    uint32_t product_count;
};

/* What its sources say of one target. */
struct target_traits {
    bool has_wanted_source, has_product_source, has_auxiliary_source;
};

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}

/* CMake gives a path from its top folder, which need not be the root. */
static void note_source(const struct selection *selection, const char *path,
                        struct target_traits *traits)
{
    const char *inside = path_below(path, selection->root);

    path = inside ? inside : path;
    array_each(source, selection->sources)
        traits->has_wanted_source |= path_has_tail(*source, path);
    traits->has_auxiliary_source |= path_is_unit(path) && path_is_auxiliary(path);
    traits->has_product_source |= path_is_unit(path) && !path_is_auxiliary(path);
}

static void select_target(struct selection *selection, const char *name, const char *type,
                          struct target_traits traits)
{
    bool is_product = path_fits(type, "static?library shared?library object?library executable") &&
                      traits.has_product_source &&
                      !(traits.has_auxiliary_source && path_fits(type, "executable"));

    selection->product_count += is_product;
    if (name && (traits.has_wanted_source || (is_product && selection->with_products)))
        command_add(selection->command, name);
}

/* CMake's top Makefile would build the targets one at a time, and check their libraries for each.
 */
static char *cmake_goal(const json_t *target)
{
    const char *folder = text_at(json_object_get(target, "paths"), "build");
    bool is_top = strcmp(folder, ".") == 0;

    return string_format("%s%sCMakeFiles/%s.dir/all", is_top ? "" : folder, is_top ? "" : "/",
                         text_at(target, "name"));
}

static void select_from_cmake(struct selection *selection)
{
    char *folder = path_join(selection->root, BUILD_FOLDER "/.cmake/api/v1/reply");
    size_t before = selection->command->size;
    string_array names = {0};

    folder_list(folder, &names, &(struct error){0});
    array_each(name, &names) {
        char *path = path_join(folder, *name);
        json_t *target = text_starts_with(*name, "target-") ? json_load_file(path, 0, NULL) : NULL;
        const json_t *sources = json_object_get(target, "sources");
        struct target_traits traits = {0};

        for (size_t i = 0; i < json_array_size(sources); i++)
            note_source(selection, text_at(json_array_get(sources, i), "path"), &traits);

        char *goal = cmake_goal(target);

        select_target(selection, goal, text_at(target, "type"), traits);
        free(goal);
        json_decref(target);
        free(path);
    }
    if (selection->command->size > before)
        buffer_append_text(selection->command, " -f CMakeFiles/Makefile2");
    string_array_free(&names);
    free(folder);
}

static void select_from_meson(struct selection *selection)
{
    char *folder = path_join(selection->root, BUILD_FOLDER);
    char *path = path_join(folder, "meson-info/intro-targets.json");
    json_t *targets = json_load_file(path, 0, NULL);

    for (size_t i = 0; i < json_array_size(targets); i++) {
        const json_t *target = json_array_get(targets, i);
        const json_t *groups = json_object_get(target, "target_sources");
        const char *file =
            json_string_value(json_array_get(json_object_get(target, "filename"), 0));
        struct target_traits traits = {0};

        for (size_t j = 0; j < json_array_size(groups); j++) {
            const json_t *sources = json_object_get(json_array_get(groups, j), "sources");

            for (size_t k = 0; json_is_string(json_array_get(sources, k)); k++)
                note_source(selection, json_string_value(json_array_get(sources, k)), &traits);
        }
        select_target(selection, file ? path_below(file, folder) : NULL, text_at(target, "type"),
                      traits);
    }
    json_decref(targets);
    free(path);
    free(folder);
}

uint32_t recipe_add_targets(const struct recipe *recipe, const char *root,
                            const string_array *sources, bool with_products, struct buffer *command)
{
    struct selection selection = {root, sources, with_products, .command = command};

    if (recipe->system == SYSTEM_CMAKE)
        select_from_cmake(&selection);
    else if (recipe->system == SYSTEM_MESON)
        select_from_meson(&selection);
    return selection.product_count;
}
