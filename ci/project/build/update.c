/* A kept build: what must be done again, and which recipe to do it by. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "ci/project/build/aliases.h"
#include "ci/project/build/build.h"
#include "ci/project/build/staleness.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/tree/mirror.h"
#include "ci/project/tree/relocate.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/json.h"
#include "common/base/string_set.h"
#include "common/base/text.h"

#define STATE_FILE "state.json"
#define MANIFEST_FILE "manifest"
/* What the build said with the sanitizers. It is there only once it has worked without them. */
#define REFUSAL_FILE "sanitized.log"

enum {
    STATE_FORMAT = 1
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
    char *place = path_parent(build->folder);
    const char *const texts[] = {place,
                                 path_base(build->root),
                                 build->sanitizers,
                                 getenv("CFLAGS"),
                                 getenv("CXXFLAGS"),
                                 getenv("CPPFLAGS"),
                                 getenv("LDFLAGS"),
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
    free(place);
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

/* NULL unless it is for these settings. One that cannot be read only costs a fresh build. */
static json_t *read_state(const struct build *build, const char *settings)
{
    char *path = path_join(build->folder, STATE_FILE);
    json_t *state = json_load_versioned(path, "a build's state", STATE_FORMAT, &(struct error){0});
    const char *own = json_string_value(json_object_get(state, "settings"));

    free(path);
    if (own && strcmp(own, settings) == 0)
        return state;
    json_decref(state);
    return NULL;
}

/* Whether the sanitizers are known to stop the build, in files that have not changed since. */
static bool still_refuses_sanitizers(const struct update *update)
{
    char *path = path_join(update->build->folder, REFUSAL_FILE);
    struct buffer log = {0};
    bool refuses = file_read(path, TREE_FILE_LIMIT, &log, &(struct error){0}) == 0;

    array_each(changed, &update->plan.changed) {
        char *place = string_format("%s:", path_base(*changed));

        refuses &= !strstr(buffer_text(&log), place);
        free(place);
    }
    buffer_free(&log);
    free(path);
    return refuses;
}

/* Returns whether the last build can be gone on from. */
static bool load_state(struct update *update)
{
    struct build *build = update->build;
    json_t *state = read_state(build, update->settings);
    json_int_t key = 0;
    int is_sanitized = true, built = BUILT_NOTHING;

    json_unpack(state, "{s:I, s:b, s:i}", "recipe", &key, "sanitized", &is_sanitized, "built",
                &built);
    build->recipe = find_recipe(build, key);

    bool fits = build->recipe && folder_exists(build->root) &&
                (is_sanitized || !build->sanitizers ||
                 (!build->must_sanitize && still_refuses_sanitizers(update)));

    if (fits) {
        update->built = (enum extent)built;
        build->sanitizers = is_sanitized ? build->sanitizers : NULL;
        build_read_steps(build);
    }
    json_decref(state);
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

/* Tests and examples often need packages that the library does not. */
static bool lacks_only_extras(const struct update *update)
{
    const struct build *build = update->build;
    bool lacks_extra = false, lacks_product = false, has_product = false;

    array_each(step, &build->steps.compilations) {
        bool is_missing = *step->output != '/' && !exists_below(build->root, step->output);
        bool is_extra = path_is_auxiliary(step->source);

        lacks_extra |= is_missing && is_extra;
        lacks_product |= is_missing && (!is_extra || strings_have(update->edited, step->source));
        has_product |= !is_missing && !is_extra;
    }
    array_each(step, &build->steps.linkings) {
        bool is_missing = *step->output != '/' && !exists_below(build->root, step->output);

        lacks_extra |= is_missing && path_is_auxiliary(step->output);
        lacks_product |= is_missing && !path_is_auxiliary(step->output);
    }
    return lacks_extra && has_product && !lacks_product &&
           !build_has_compile_error(build, update->edited);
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

    /* A handwritten Makefile may work only in the order of its lines. */
    if (status > 0 && recipe->system == SYSTEM_MAKE &&
        !build_has_compile_error(build, update->edited))
        status = build_step(build, recipe->make, error);
    if (status > 0 && may_be_partial && recipe->system > SYSTEM_DEBIAN &&
        build->steps.compilations.count &&
        (!build_has_compile_error(build, NULL) || build_fails_in_test(build) ||
         lacks_only_extras(update))) {
        notice(&build->workshop->notices,
               "part of the build failed, but no source of the product; see %s", build->log);
        status = 0;
    }
    buffer_free(&command);
    return status ? status
                  : save_state(update, is_narrow ? BUILT_FOR_HARNESSES : BUILT_WHOLE, error);
}

/* Returns as job_run() does. */
static int build_afresh(struct update *update, const struct recipe *recipe, struct error *error)
{
    struct build *build = update->build;

    build->recipe = recipe;
    remove_below(build->folder, STATE_FILE);
    folder_remove(build->folder);
    steps_free(&build->steps);
    if (tree_copy(update->tree, build->root, error) < 0 ||
        aliases_make(build, update->tree, error) < 0)
        return -1;
    tree_renew(build->root, update->edited);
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

static bool fails_in_change(const struct update *update)
{
    return build_has_compile_error(update->build, update->edited);
}

static void append_log(const struct build *build, struct buffer *logs)
{
    struct buffer log = {0};

    log_read(build->log, &log);
    buffer_append_text(logs, buffer_text(&log));
    buffer_free(&log);
}

/* Returns as job_run() does. */
static int build_unsanitized(struct update *update, const struct recipe *recipe,
                             struct bytes refusal, struct error *error)
{
    struct build *build = update->build;
    char *path = path_join(build->folder, REFUSAL_FILE);

    notice(&build->workshop->notices,
           "the build fails with -fsanitize=%s added, so it is run as given", build->sanitizers);
    build->sanitizers = NULL;

    int status = build_afresh(update, recipe, error);

    if (status == 0)
        status = file_replace(path, NULL, refusal, error);
    free(path);
    return status;
}

/*
 * An error in a changed file may be the change's, or that of a build system which nobody uses any
 * more. So only other systems are then tried, and if they fail too, that error is the one to show.
 */
static int try_recipes(struct update *update, const struct recipe *first, struct error *error)
{
    struct build *build = update->build;
    int status = build_afresh(update, first, error);
    /* A sanitizer is not what stopped a build that compiled nothing. */
    const struct recipe *furthest = build->steps.compilations.count ? first : NULL;
    const struct recipe *blamed = status > 0 && fails_in_change(update) ? first : NULL;
    struct buffer logs = {0};
    struct error other;

    append_log(build, &logs);
    array_each(recipe, &build->recipes) {
        if (status <= 0 || recipe == first || (blamed && recipe->system == blamed->system))
            continue;
        notice(&build->workshop->notices, "%s failed, so another way is tried",
               recipe_name(build->recipe));
        status = build_afresh(update, recipe, &other);
        append_log(build, &logs);
        furthest = !furthest && build->steps.compilations.count ? recipe : furthest;
        if (status < 0 || (status > 0 && !blamed))
            *error = other;
        if (status > 0 && fails_in_change(update))
            blamed = recipe;
    }
    if (status > 0 && !blamed && furthest && build->sanitizers && !build->must_sanitize)
        status = build_check_reports(build, buffer_bytes(&logs), update->edited, error) < 0
                     ? -1
                     : build_unsanitized(update, furthest, buffer_bytes(&logs), error);
    buffer_free(&logs);
    return status;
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

    string_array owed = {0};

    steps_remove_unfinished(&build->steps, build->root);
    outdated_remove(build, &update->plan, staleness, &owed);

    int status =
        mirror_apply(&update->plan, update->tree, build->root, error) < 0 ||
                save_state(update, BUILT_NOTHING, error) < 0
            ? -1
            : make(update, staleness == STALE_UNITS && update->built != BUILT_NOTHING, error);

    array_each(path, &owed)
        if (status == 0 && !exists_below(build->root, *path)) {
            error_format(error, "%s did not make %s again", recipe_name(build->recipe), *path);
            remove_below(build->folder, STATE_FILE);
            status = 1;
        }
    string_array_free(&owed);
    return status;
}

static int plan_update(struct update *update, struct error *error)
{
    char *path = path_join(update->build->folder, MANIFEST_FILE);
    struct buffer manifest = {0};

    file_read(path, TREE_FILE_LIMIT, &manifest, &(struct error){0});

    int status = mirror_plan(&update->plan, update->tree, buffer_bytes(&manifest), error);

    array_each(changed, &update->plan.changed)
        update->build->tests_changed |= path_is_test(*changed) || path_is_sample(*changed);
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
    enum staleness staleness =
        can_go_on ? staleness_of(build, update->tree, &update->plan) : STALE_EVERYTHING;
    const struct recipe *first =
        build->first_choice ? find_recipe(build, recipe_key(build->first_choice)) : build->recipe;

    if (!build->first_choice)
        first =
            recipe_for_edits(&build->recipes, first ? first : build->recipes.items, update->edited);
    if (staleness < STALE_EVERYTHING && (!first || first == build->recipe)) {
        if (sanitizers && !build->sanitizers)
            notice(&build->workshop->notices,
                   "the last build failed with -fsanitize=%s added, so it is run as given",
                   sanitizers);

        int status = build_again(update, staleness, error);

        if (status <= 0 || (update->built != BUILT_NOTHING && fails_in_change(update)))
            return status;
    }
    build->sanitizers = sanitizers;
    return try_recipes(update, first ? first : build->recipes.items, error);
}

void build_start_from(const struct build *build, const struct build *twin, bool is_closer)
{
    /* The state comes last, since it vouches for the rest. */
    static const char *const parts[] = {"tree", "aliases", STEPS_FILE, MANIFEST_FILE, STATE_FILE};
    char settings[HASH_NAME_SIZE];

    hash_settings(build, settings);

    json_t *own = read_state(build, settings), *other = read_state(twin, settings);
    bool copies = other && (is_closer || !json_equal(json_object_get(own, "recipe"),
                                                     json_object_get(other, "recipe")));

    if (copies) {
        remove_below(build->folder, STATE_FILE);
        folder_remove(build->folder);
    }
    for (size_t i = 0; copies && i < COUNT_OF(parts); i++)
        copies = relocate_copy(twin->folder, build->folder, parts[i], &(struct error){0}) == 0;
    json_decref(other);
    json_decref(own);
}

int build_update(struct build *build, const struct tree *tree, const string_array *harnesses,
                 const string_array *edited, struct error *error)
{
    struct update update = {build, tree, harnesses, .edited = edited};

    if (!build->recipes.count)
        recipes_find(tree, build->given, build->is_package, &build->recipes);
    hash_settings(build, update.settings);

    uint64_t start = clock_now();
    int status = plan_update(&update, error) < 0 ? -1 : run_update(&update, error);

    build->duration = clock_now() - start;
    mirror_plan_free(&update.plan);
    return status ? -1 : 0;
}
