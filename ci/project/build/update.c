/* A kept build: what must be done again, and which recipe to do it by. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ci/project/build/build.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/tree/mirror.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/json.h"
#include "patchmap/diff/paths.h"

#define STATE_FILE "state.json"
#define MANIFEST_FILE "manifest"

enum {
    STATE_FORMAT = 1
};

/* How much a change outdates. Each takes in those before it. */
enum staleness {
    STALE_NOTHING,
    STALE_UNITS,      /* the changed sources' own objects, and what is linked */
    STALE_DEPENDENTS, /* whatever the build system says */
    STALE_EVERYTHING,
};

/* What has been built, from the least. */
enum extent {
    BUILT_NOTHING,
    BUILT_FOR_HARNESSES,
    BUILT_WHOLE,
};

struct update {
    struct build *build;
    const struct tree *tree;
    const string_array *harnesses, *edited;
    char settings[HASH_NAME_SIZE];
    struct mirror_plan plan;
    enum extent built;
};

/* All but the sources that decides what comes out. */
static void hash_settings(const struct build *build, char hash[HASH_NAME_SIZE])
{
    const char *const texts[] = {build->root,           build->sanitizers,  getenv("CFLAGS"),
                                 getenv("CXXFLAGS"),    getenv("CPPFLAGS"), getenv("LDFLAGS"),
                                 build->plugin_argument};
    char *wrapper = path_join(build->workshop->tools, "gimlet-cc");
    struct buffer all = {0};
    struct stat status = {0};

    stat(wrapper, &status);
    buffer_printf(&all, "%s %ld %d %d", wrapper, (long)status.st_mtime, build->is_package,
                  build->has_harnesses);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_printf(&all, "\n%s", texts[i] ? texts[i] : "");
    hash_name(all.data, all.size, hash);
    buffer_free(&all);
    free(wrapper);
}

static json_int_t recipe_key(const struct recipe *recipe)
{
    return (json_int_t)(hash_combine(hash_text(recipe->configure), hash_text(recipe->make)) >> 11);
}

static const struct recipe *find_recipe(const struct build *build, json_int_t key)
{
    array_each(recipe, &build->recipes)
        if (recipe_key(recipe) == key)
            return recipe;
    return NULL;
}

/* A state that cannot be read only costs a fresh build. Returns whether it is for these settings.
 */
static bool load_state(struct update *update)
{
    struct build *build = update->build;
    char *path = path_join(build->folder, STATE_FILE);
    json_t *state = json_load_versioned(path, "a build's state", STATE_FORMAT, &(struct error){0});
    const char *settings = "";
    json_int_t key = 0;
    int is_sanitized = true, built = BUILT_NOTHING;

    json_unpack(state, "{s:s, s:I, s:b, s:i}", "settings", &settings, "recipe", &key, "sanitized",
                &is_sanitized, "built", &built);
    build->recipe = find_recipe(build, key);

    bool fits = build->recipe && strcmp(settings, update->settings) == 0 &&
                folder_exists(build->root) && (is_sanitized || !build->must_sanitize);

    if (fits) {
        update->built = (enum extent)built;
        build->sanitizers = is_sanitized ? build->sanitizers : NULL;
        build_read_steps(build);
    }
    json_decref(state);
    free(path);
    return fits;
}

static int save_state(const struct update *update, enum extent built, struct error *error)
{
    const struct build *build = update->build;
    char *path = path_join(build->folder, STATE_FILE);
    char *manifest = path_join(build->folder, MANIFEST_FILE);
    json_t *state = json_pack("{s:i, s:s, s:I, s:b, s:i}", "format", STATE_FORMAT, "settings",
                              update->settings, "recipe", recipe_key(build->recipe), "sanitized",
                              build->sanitizers != NULL, "built", (int)built);
    int status = json_save(path, NULL, state, error);

    if (status == 0)
        status = file_replace(manifest, NULL, buffer_bytes(&update->plan.manifest), error);
    free(manifest);
    free(path);
    return status;
}

static bool is_named_by_scripts(const struct tree *tree, const char *path)
{
    struct buffer text = {0};
    bool is_found = false;

    array_each(file, &tree->files)
        is_found =
            is_found ||
            ((path_is_build_script(*file) || path_fits(*file, "*.sh *.py *.pl")) &&
             source_read(tree->root, *file, &text) && strstr(buffer_text(&text), path_base(path)));
    buffer_free(&text);
    return is_found;
}

static bool is_included(const struct tree *tree, const char *path)
{
    char *quoted = string_format("%s\"", path_base(path));
    char *bracketed = string_format("%s>", path_base(path));
    struct buffer text = {0};
    bool is_found = false;

    array_each(file, &tree->files)
        if (!is_found && path_is_source(*file) && strcmp(*file, path) != 0 &&
            source_read(tree->root, *file, &text))
            is_found = strstr(buffer_text(&text), quoted) || strstr(buffer_text(&text), bracketed);
    buffer_free(&text);
    free(bracketed);
    free(quoted);
    return is_found;
}

/* A Makefile that lacks a dependency would leave the head like the base, and so let it pass. */
static enum staleness staleness_of(const struct update *update, const char *path, bool is_removed)
{
    const struct build *build = update->build;
    bool is_tracked = recipe_tracks_headers(build->recipe);
    bool is_compiled = steps_find(&build->steps, path);

    if (path_fits(path, ".git* " CONFIG_FILE))
        return STALE_NOTHING;
    if (path_is_prose(path) && !is_included(update->tree, path) &&
        !is_named_by_scripts(update->tree, path) && !strstr(build->recipe->make, path_base(path)))
        return STALE_NOTHING;
    if (path_is_build_script(path) || build->recipe->system == SYSTEM_DEBIAN ||
        (is_removed && is_compiled))
        return STALE_EVERYTHING;
    if (path_is_unit(path) && (is_compiled || path_is_test(path)) &&
        !is_included(update->tree, path))
        return STALE_UNITS;
    if (path_is_test(path) && !path_is_source(path) && is_tracked)
        return STALE_UNITS;
    /* A new source may be one that a wildcard takes only while the tree is configured. */
    if (is_tracked && (path_is_header(path) || path_is_prose(path) ||
                       (path_is_unit(path) && exists_below(build->root, path))))
        return STALE_DEPENDENTS;
    return STALE_EVERYTHING;
}

static enum staleness staleness_of_all(const struct update *update)
{
    enum staleness worst = STALE_NOTHING;

    array_each(path, &update->plan.changed)
        worst = worst < STALE_EVERYTHING ? MAX(worst, staleness_of(update, *path, false)) : worst;
    array_each(path, &update->plan.removed)
        worst = worst < STALE_EVERYTHING ? MAX(worst, staleness_of(update, *path, true)) : worst;
    return worst;
}

static void remove_outdated(const struct update *update, enum staleness staleness)
{
    const struct build *build = update->build;

    if (staleness == STALE_NOTHING)
        return;
    remove_below(build->root, PROGRAMS_FOLDER);
    if (staleness > STALE_UNITS)
        remove_below(build->root, OBJECTS_FOLDER);
    array_each(step, &build->steps.compilations)
        if (*step->output != '/' && strings_have(&update->plan.changed, step->source))
            remove_below(build->root, step->output);
    array_each(step, &build->steps.linkings)
        if (*step->output != '/' && !recipe_tracks_headers(build->recipe))
            remove_below(build->root, step->output);
}

/* Returns as job_run() does. A failure with no compiler's error is mostly in the documentation. */
static int make(struct update *update, bool may_be_partial, struct error *error)
{
    struct build *build = update->build;
    const struct recipe *recipe = build->recipe;
    struct buffer command = {0};

    buffer_append_text(&command, recipe->make);

    bool is_narrow = update->harnesses &&
                     recipe_add_targets(recipe, build->root, update->harnesses, true, &command);
    int status = build_step(build, is_narrow ? buffer_text(&command) : recipe->make, error);

    if (status > 0 && may_be_partial && recipe->system > SYSTEM_DEBIAN &&
        build->steps.compilations.count && !build_has_compile_error(build, NULL)) {
        notice(&build->workshop->notices,
               "part of the build failed, though nothing failed to compile; see %s", build->log);
        status = 0;
    }
    buffer_free(&command);
    return status ? status
                  : save_state(update, is_narrow ? BUILT_FOR_HARNESSES : BUILT_WHOLE, error);
}

/* For Makefiles that name their compiler, whatever $CC says. */
static int make_aliases(const struct build *build, struct error *error)
{
    static const char *const names[] = {"cc",  "gcc", "clang",   "x86_64-linux-gnu-gcc",
                                        "c++", "g++", "clang++", "x86_64-linux-gnu-g++"};
    char *folder = path_join(build->folder, "aliases");
    int status = folder_create(folder, error);

    for (size_t i = 0; status == 0 && i < COUNT_OF(names); i++) {
        char *alias = path_join(folder, names[i]);
        char *wrapper =
            path_join(build->workshop->tools, strchr(names[i], '+') ? "gimlet-c++" : "gimlet-cc");

        if (symlink(wrapper, alias) < 0)
            status = error_errno(error, "cannot write %s", alias);
        free(wrapper);
        free(alias);
    }
    free(folder);
    return status;
}

/* Returns as job_run() does. */
static int build_afresh(struct update *update, const struct recipe *recipe, struct error *error)
{
    struct build *build = update->build;

    build->recipe = recipe;
    remove_below(build->folder, STATE_FILE);
    folder_remove(build->folder);
    steps_free(&build->steps);
    if (make_aliases(build, error) < 0 || tree_copy(update->tree, build->root, error) < 0)
        return -1;
    if (recipe->system == SYSTEM_NONE)
        notice(&build->workshop->notices,
               "%s: it has no build system, so each harness is linked "
               "with the sources that it needs",
               build->activity);
    else
        notice(&build->workshop->notices, "%s with %s, in %s", build->activity, recipe_name(recipe),
               build->root);

    int status = build_step(build, recipe->configure, error);

    /* What a configure script compiles is no part of the project. */
    remove_below(build->folder, STEPS_FILE);
    steps_free(&build->steps);
    if (status == 0)
        status = save_state(update, BUILT_NOTHING, error);
    return status ? status : make(update, true, error);
}

static bool is_worth_another_try(const struct update *update, int status)
{
    return status > 0 && !build_has_compile_error(update->build, update->edited);
}

/* The error is that of the last try, since the log is. */
static int try_recipes(struct update *update, const struct recipe *first, struct error *error)
{
    struct build *build = update->build;
    int status = build_afresh(update, first, error);
    /* A sanitizer is not what stopped a build that compiled nothing. */
    const struct recipe *furthest = build->steps.compilations.count ? first : NULL;

    array_each(recipe, &build->recipes) {
        if (recipe == first || !is_worth_another_try(update, status))
            continue;
        notice(&build->workshop->notices, "%s failed, so another way is tried",
               recipe_name(build->recipe));
        status = build_afresh(update, recipe, error);
        furthest = !furthest && build->steps.compilations.count ? recipe : furthest;
    }
    if (!is_worth_another_try(update, status) || !furthest || !build->sanitizers ||
        build->must_sanitize)
        return status;
    notice(&build->workshop->notices,
           "the build fails with -fsanitize=%s added, so it is run as given", build->sanitizers);
    build->sanitizers = NULL;
    return build_afresh(update, furthest, error);
}

/* Returns as job_run() does. */
static int build_again(struct update *update, enum staleness staleness, struct error *error)
{
    struct build *build = update->build;

    if (staleness == STALE_NOTHING &&
        update->built >= (update->harnesses ? BUILT_FOR_HARNESSES : BUILT_WHOLE))
        return 0;
    notice(&build->workshop->notices, "%s with %s, from the last build", build->activity,
           recipe_name(build->recipe));
    /* Until the manifest is true again, an interruption must cost a fresh build. */
    remove_below(build->folder, STATE_FILE);
    remove_outdated(update, staleness);
    if (mirror_apply(&update->plan, update->tree, build->root, error) < 0 ||
        save_state(update, BUILT_NOTHING, error) < 0)
        return -1;
    return make(update, staleness == STALE_UNITS && update->built != BUILT_NOTHING, error);
}

static int plan_update(struct update *update, struct error *error)
{
    char *path = path_join(update->build->folder, MANIFEST_FILE);
    struct buffer manifest = {0};

    file_read(path, TREE_FILE_LIMIT, &manifest, &(struct error){0});

    int status = mirror_plan(&update->plan, update->tree, buffer_bytes(&manifest), error);

    array_each(changed, &update->plan.changed)
        update->build->tests_changed |= path_is_test(*changed);
    buffer_free(&manifest);
    free(path);
    return status;
}

static int run_update(struct update *update, struct error *error)
{
    struct build *build = update->build;
    const char *sanitizers = build->sanitizers;
    /* The file that a plugin argument names may have changed. */
    bool can_go_on = load_state(update) && !build->plugin_argument;
    enum staleness staleness = can_go_on ? staleness_of_all(update) : STALE_EVERYTHING;
    const struct recipe *first =
        build->first_choice ? find_recipe(build, recipe_key(build->first_choice)) : build->recipe;

    if (staleness < STALE_EVERYTHING && (!first || first == build->recipe)) {
        int status = build_again(update, staleness, error);

        if (!is_worth_another_try(update, status))
            return status;
    }
    build->sanitizers = sanitizers;
    return try_recipes(update, first ? first : build->recipes.items, error);
}

int build_update(struct build *build, const struct tree *tree, const string_array *harnesses,
                 const string_array *edited, struct error *error)
{
    struct update update = {build, tree, harnesses, .edited = edited};

    if (!build->recipes.count)
        recipes_find(tree, build->given, build->is_package, &build->recipes);
    hash_settings(build, update.settings);

    int status = plan_update(&update, error) < 0 ? -1 : run_update(&update, error);

    mirror_plan_free(&update.plan);
    return status ? -1 : 0;
}
