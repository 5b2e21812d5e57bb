#include "ci/project/workspace.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ci/project/seeds/test_suite.h"
#include "ci/project/tree/kinds.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"

/* Of one length, so that a build can be moved from one folder to the other. */
static const char *const revision_names[REVISIONS] = {"head", "base"};

static bool keeps_builds(const struct project_options *options)
{
    return !options->build || !options->argv;
}

static int hide_from_git(const char *folder, struct error *error)
{
    char *path = path_join(folder, ".gitignore");
    int status = folder_create(folder, error);

    if (status == 0 && !file_exists(path))
        status = file_replace(path, NULL, text_bytes("*\n"), error);
    free(path);
    return status;
}

static int take_lock(struct workspace *workspace, struct error *error)
{
    char *path = path_join(workspace->folder, "lock");
    int status = 0;

    workspace->lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (workspace->lock < 0)
        status = error_errno(error, "cannot write %s", path);
    else if (lockf(workspace->lock, F_TLOCK, 0) < 0)
        status = error_set(error,
                           "another gimlet is building in %s\nWait for it, or name another folder "
                           "with -o.",
                           workspace->folder);
    free(path);
    return status;
}

static int make_folders(struct project *project, struct error *error)
{
    const char *results = project->options.folder;
    struct workspace *workspace = project->workspace;
    bool is_usual = strcmp(path_base(results), RESULTS_FOLDER) == 0;

    if ((is_usual ? hide_from_git(results, error) : folder_create(results, error)) < 0)
        return -1;

    char *absolute = path_absolute(results);
    bool holds_tree =
        path_below(project->options.root, absolute) || strcmp(project->options.root, absolute) == 0;

    /* The project may have a folder called build. */
    workspace->folder = path_join(absolute, holds_tree ? RESULTS_FOLDER : "build");
    free(absolute);
    if (hide_from_git(workspace->folder, error) < 0)
        return -1;
    return keeps_builds(&project->options) ? take_lock(workspace, error) : 0;
}

/* A copy has the name of the user's tree, since a build may depend on that. */
static void prepare_build(struct project *project, enum revision revision)
{
    const struct project_options *options = &project->options;
    struct workspace *workspace = project->workspace;
    const char *name = *path_base(options->root) ? path_base(options->root) : "root";
    char *results = path_absolute(options->folder);
    struct build *build = &workspace->builds[revision];

    *build = (struct build){
        &workspace->workshop,
        revision == REVISION_HEAD ? "building the head" : "building the base",
        options->build,
        options->sanitizers,
        .is_kept = keeps_builds(options),
        .is_package = exists_below(options->root, "debian/rules") &&
                      exists_below(options->root, APPLIED_PATCHES),
        .folder = path_join(workspace->folder, revision_names[revision]),
        .log = string_format("%s/build-%s.log", results, revision_names[revision]),
    };
    if (build->is_kept)
        build->root = string_format("%s/tree/%s", build->folder, name);
    else if (revision == REVISION_HEAD)
        build->root = string_copy(options->root);
    free(results);
}

/* A command that names the user's tree would build that, where a copy or the base is meant. */
static int check_command(const struct project_options *options, struct error *error)
{
    string_array words = {0};
    bool names_tree = false;

    text_split_words(options->build ? options->build : "", QUOTING_OF_SHELL, &words);
    for (uint32_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *at = strstr(word, options->root);
        bool is_searched = path_fits(word, "-[IL]/* -i*") ||
                           (i && path_fits(words.items[i - 1], "-[IL] -include -isystem -iquote"));

        names_tree |= at && strchr("/", at[strlen(options->root)]) &&
                      (keeps_builds(options) || (is_searched && !options->skips_base));
    }
    string_array_free(&words);
    if (names_tree)
        return error_set(error,
                         "the build command names %s, and so would build the base from the head's "
                         "files\nUse paths from the root: the command runs there.",
                         options->root);
    return 0;
}

int project_open_head(struct project *project, const struct project_options *options,
                      struct error *error)
{
    struct workspace *workspace = memory_zeroed(1, sizeof *workspace);

    *project = (struct project){.options = *options, .workspace = workspace};
    workspace->workshop = (struct workshop){options->tools, options->interrupted, options->notices};
    workspace->lock = -1;
    workspace->broken = NONE;
    if (!folder_exists(options->root))
        return error_set(error, "there is no folder %s\nCheck the path after --repo.",
                         options->root);
    if (check_command(options, error) < 0 || make_folders(project, error) < 0)
        return -1;
    prepare_build(project, REVISION_HEAD);
    prepare_build(project, REVISION_BASE);
    project->roots[REVISION_HEAD] = workspace->builds[REVISION_HEAD].root;

    char *results = path_absolute(options->folder);
    int status = tree_open(&workspace->tree, options->root, results, error);
    bool needs_files =
        keeps_builds(options) || options->base_folder || options->reversed_patches.count;

    free(results);
    return needs_files ? status : 0;
}

int project_open(struct project *project, const struct project_options *options,
                 struct error *error)
{
    if (project_open_head(project, options, error) < 0 || base_choose(project, error) < 0)
        return -1;
    array_each(file, &project->change->files)
        array_push(&project->workspace->edited, string_copy(file->path));
    return 0;
}

void project_close(struct project *project)
{
    struct workspace *workspace = project->workspace;

    base_build_stop(workspace);
    if (workspace->scratch)
        folder_remove(workspace->scratch);
    if (workspace->lock >= 0)
        close(workspace->lock);
    array_each(program, &project->programs)
        project_program_free(*program);
    array_each(items, &workspace->lent)
        free(*items);
    array_free(&project->programs);
    array_free(&workspace->lent);
    project_library_free(&workspace->public_library);
    library_close(&workspace->library);
    build_free(&workspace->builds[REVISION_HEAD]);
    build_free(&workspace->builds[REVISION_BASE]);
    string_array_free(&workspace->harness_sources);
    string_array_free(&workspace->skipped_sources);
    string_array_free(&workspace->edited);
    tree_close(&workspace->tree);
    change_free(project->change);
    free(workspace->staged);
    free(workspace->commit);
    free(workspace->scratch);
    free(workspace->folder);
    free(workspace);
    free(project->base_name);
}

/* The base starts before the tests do, so that the two share the wait. */
int project_build_head(struct project *project, const char *plugin_argument, struct error *error)
{
    struct build *head = &project->workspace->builds[REVISION_HEAD];
    bool is_first = !project->programs.count;

    head->plugin_argument = plugin_argument;

    int status = programs_build(project, error);

    head->plugin_argument = NULL;
    if (status < 0 || !is_first)
        return status;
    if (project->change) {
        free(project->change->root);
        project->change->root = string_copy(head->root);
    }
    if (head->is_kept && project->change && !project->options.skips_base &&
        project_start_base(project, error) < 0)
        return -1;
    if (programs_provide(project, error) < 0)
        return -1;
    if (project->programs.count || (project->options.may_draft && project_library(project)))
        return 0;
    return project_refuse_no_program(project, error);
}

/* The user's array is left as it is. */
static void extend(struct workspace *workspace, string_array *given, const string_array *found)
{
    string_array both = {0};

    array_each(text, given)
        array_push(&both, *text);
    array_each(text, found)
        if (!strings_have(&both, *text))
            array_push(&both, *text);
    array_push(&workspace->lent, both.items);
    *given = both;
}

void project_configure(const struct project *project, const struct project_program *program,
                       enum revision revision, struct campaign_options *options)
{
    const struct provisions *provisions = &program->provisions;
    struct target_options *target = &options->target;

    target->argv = program->argv[revision].items;
    target->directory = project->roots[revision];
    target->trace = TRACE_PLUGIN;
    target->ignore_leaks |= provisions->ignores_leaks;
    if (provisions->timeout_ms && target->timeout_ms == DEFAULT_TIMEOUT_MS)
        target->timeout_ms = provisions->timeout_ms;
    if (provisions->memory_mb && target->memory_mb == DEFAULT_MEMORY_MB)
        target->memory_mb = provisions->memory_mb;
    options->max_size = options->max_size ? options->max_size : provisions->max_size;
    /* Tests can yield thousands of slow inputs, which must leave time for the other programs. */
    extend(project->workspace, &options->spare_seeds, &program->spare_seeds);
    options->spare_seed_time = MAX(options->time_limit / 6, options->time_limit ? 3 * SECOND : 0);
    extend(project->workspace, &options->seed_folders, &provisions->seeds);
    extend(project->workspace, &options->dictionaries, &provisions->dictionaries);
    extend(project->workspace, &options->allowed_options, &program->options);
}

const string_array *project_copied_files(const struct project *project)
{
    const struct workspace *workspace = project->workspace;

    return workspace->builds[REVISION_HEAD].is_kept ? &workspace->tree.files : NULL;
}

bool project_lacks_flags(const struct project *project, const struct project_program *program)
{
    const struct build *head = &project->workspace->builds[REVISION_HEAD];

    array_each(step, &head->steps.compilations)
        if (!path_is_auxiliary(step->source))
            return false;
    return head->is_kept && path_below(program->path, PROGRAMS_FOLDER);
}

char *project_build_command(const struct project *project)
{
    const struct recipe *recipe = project->workspace->builds[REVISION_HEAD].recipe;

    return recipe && recipe->system != SYSTEM_NONE ? recipe_text(recipe) : NULL;
}

char *project_test_command(const struct project *project)
{
    return test_suite_command(&(struct test_suite){&project->workspace->builds[REVISION_HEAD],
                                                   .given = project->options.test});
}
