/* Building the head, and finding in it the harnesses and the programs that the user names. */
#include <stdlib.h>
#include <string.h>

#include "ci/project/tree/definitions.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/workspace.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"

/* Each a program and its arguments. */
typedef ARRAY(string_array) request_array;

void program_set_command(const struct project *project, struct project_program *program,
                         enum revision revision, const char *path)
{
    string_array *words = &program->argv[revision];

    array_push(words, *path == '/' ? string_copy(path) : path_join(project->roots[revision], path));
    array_each(argument, &program->arguments)
        array_push(words, string_copy(*argument));
    array_push(words, NULL);
}

struct project_program *program_add(struct project *project, const char *name, const char *path,
                                    const string_array *arguments)
{
    struct project_program *program = memory_zeroed(1, sizeof *program);

    program->name = string_copy(name);
    program->path = string_copy(path);
    program->is_harness = binary_defines(project->roots[REVISION_HEAD], path, HARNESS_FUNCTION);
    array_each(argument, arguments)
        array_push(&program->arguments, string_copy(*argument));
    program_set_command(project, program, REVISION_HEAD, path);
    array_push(&project->programs, program);
    return program;
}

void project_program_free(struct project_program *program)
{
    string_array_free(&program->argv[REVISION_HEAD]);
    string_array_free(&program->argv[REVISION_BASE]);
    string_array_free(&program->arguments);
    string_array_free(&program->options);
    string_array_free(&program->spare_seeds);
    provisions_free(&program->provisions);
    free(program->source);
    free(program->path);
    free(program->name);
    free(program);
}

/* A path that does not lie in the tree stays absolute. The caller frees the result. */
static char *from_root(const char *root, const char *path)
{
    if (*path != '/')
        return string_copy(strncmp(path, "./", 2) == 0 ? path + 2 : path);

    char *folder = path_parent(path), *resolved = path_absolute(folder);
    char *absolute = path_join(resolved, path_base(path));
    char *relative = string_copy(path_below(absolute, root) ? path_below(absolute, root) : path);

    free(absolute);
    free(resolved);
    free(folder);
    return relative;
}

static string_array arguments_of(const string_array *request)
{
    return (string_array){request->items + 1, request->count - 1, request->count - 1};
}

static void list_requests(const struct project_options *options, request_array *requests)
{
    string_array words = {0};

    for (char *const *word = options->argv; word && *word; word++)
        array_push(&words, string_copy(*word));
    if (words.count)
        array_push(requests, words);
    array_each(text, &options->programs) {
        words = (string_array){0};
        text_split_words(*text, QUOTING_OF_SHELL, &words);
        if (words.count)
            array_push(requests, words);
    }
}

static int check_inside(const struct project *project, const char *name, const char *path,
                        struct error *error)
{
    if (*path != '/' || project->options.skips_base)
        return 0;
    return error_set(error,
                     "%s lies outside the repository, so the base's build would replace it\n"
                     "Build the program inside the tree, and name it relative to the root.",
                     name);
}

static int build_here(struct project *project, const request_array *requests, struct error *error)
{
    struct build *head = &project->workspace->builds[REVISION_HEAD];
    bool is_first = !project->programs.count;

    notice(&project->options.notices, "building the head");

    int status = build_in_place(head, &project->workspace->edited, error);

    array_each(request, requests) {
        const char *name = request->items[0];
        char *path = from_root(head->root, name);
        string_array arguments = arguments_of(request);

        if (status == 0 && !(*path == '/' ? file_exists(path) : exists_below(head->root, path)))
            status = error_set(error, "the build command made no %s", name);
        if (status == 0 && is_first)
            program_add(project, name, path, &arguments);
        free(path);
    }
    if (status < 0)
        return error_set(error,
                         "on the head, %s\nThe command runs at the root of the repository, and the "
                         "program's path starts there.",
                         error->message);
    return 0;
}

/* By its source, with or without folders and ending, or with a macro's value after that. */
static bool names_harness(const char *name, const char *source)
{
    char *stem = path_without_ending(source);
    size_t length = strlen(stem);
    bool names = path_has_tail(source, name) || path_has_tail(stem, name) ||
                 (strncmp(name, stem, length) == 0 && name[length] == '_');

    free(stem);
    return names;
}

static void choose_harness_sources(struct project *project, const request_array *requests)
{
    struct workspace *workspace = project->workspace;
    string_array found = {0};

    tree_find_harnesses(&workspace->tree, &found);
    workspace->builds[REVISION_HEAD].has_harnesses = found.count;
    array_each(source, &found)
        if (!requests->count)
            strings_add(&workspace->harness_sources, *source);
    array_each(request, requests) {
        char *path = from_root(project->options.root, request->items[0]);
        bool is_known = false;

        array_each(source, &found) {
            if (names_harness(path, *source))
                strings_add(&workspace->harness_sources, *source);
            is_known |= names_harness(path, *source);
        }
        workspace->builds_everything |= !is_known;
        free(path);
    }
    string_array_free(&found);
}

static void add_harness(struct project *project, const struct harness *harness,
                        const string_array *arguments)
{
    struct project_program *program =
        program_add(project, harness->name, harness->program, arguments);

    program->source = harness->source ? string_copy(harness->source) : NULL;
}

/* The user may name it as in a build folder of their own, or by the script that libtool makes. */
static const char *find_linked(const struct build *build, const char *path)
{
    const char *best = NULL;

    array_each(step, &build->steps.linkings)
        if (!step->is_shared && path_has_tail(step->output, path_base(path)) &&
            exists_below(build->root, step->output) && (!best || path_has_tail(step->output, path)))
            best = step->output;
    return best;
}

static int add_requested(struct project *project, const string_array *request,
                         const harness_array *harnesses, struct error *error)
{
    const struct build *head = &project->workspace->builds[REVISION_HEAD];
    const char *name = request->items[0];
    const string_array arguments = arguments_of(request);
    char *path = from_root(project->options.root, name);
    const char *linked = binary_defines(head->root, path, "main") ? path : find_linked(head, path);
    uint32_t before = project->programs.count;

    array_each(harness, harnesses)
        if (path_has_tail(harness->name, path) || strcmp(harness->program, path) == 0 ||
            (harness->source && path_has_tail(harness->source, path)))
            add_harness(project, harness, &arguments);
    if (project->programs.count == before && linked)
        program_add(project, name, linked, &arguments);
    free(path);
    if (project->programs.count == before)
        return error_set(error,
                         "the build made no program %s, and no harness of that name builds\n"
                         "Give its path from the root of the tree, or the path of its harness.",
                         name);
    return 0;
}

static int list_programs(struct project *project, const request_array *requests,
                         const harness_array *harnesses, struct error *error)
{
    array_each(request, requests)
        if (add_requested(project, request, harnesses, error) < 0)
            return -1;
    array_each(harness, harnesses)
        if (!requests->count)
            add_harness(project, harness, &(string_array){0});
    return 0;
}

static int build_copy(struct project *project, const request_array *requests, struct error *error)
{
    struct workspace *workspace = project->workspace;
    struct build *head = &workspace->builds[REVISION_HEAD];
    harness_array harnesses = {0};

    choose_harness_sources(project, requests);
    /* Commits to a library are upstream's work, and a package's rules may build it several times.
     */
    head->is_package &= !(head->has_harnesses && exists_below(project->options.root, ".git"));
    base_inherit_head(project);

    int status = build_update(head, &workspace->tree,
                              workspace->builds_everything ? NULL : &workspace->harness_sources,
                              &workspace->edited, error);

    if (head->tests_changed)
        recording_forget(workspace);
    if (status < 0 && build_has_compile_error(head, &workspace->edited))
        return error_set(error, "on the head, %s", error->message);
    if (status < 0)
        return error_set(error,
                         "on the head, %s\nInstall what the build needs. To build another way, "
                         "with $CC and $CXX, " ADD_TO_CONFIG "build = COMMAND",
                         error->message);
    workspace->head_tree = (struct tree){head->root, .files = workspace->tree.files};
    library_close(&workspace->library);

    bool failed =
        library_open(&workspace->library, head, &workspace->head_tree, error) < 0 ||
        harnesses_build(&workspace->library, &workspace->harness_sources,
                        &project->options.harness_flags, &harnesses, error) < 0 ||
        (!project->programs.count && list_programs(project, requests, &harnesses, error) < 0);

    array_each(source, &workspace->harness_sources)
        if (!harnesses_have(&harnesses, *source))
            strings_add(&workspace->skipped_sources, *source);
    harnesses_free(&harnesses);
    return failed ? -1 : 0;
}

int programs_build(struct project *project, struct error *error)
{
    const struct build *head = &project->workspace->builds[REVISION_HEAD];
    request_array requests = {0};
    int status = 0;

    list_requests(&project->options, &requests);
    array_each(request, &requests) {
        char *path = from_root(project->options.root, request->items[0]);

        status = status < 0 ? -1 : check_inside(project, request->items[0], path, error);
        free(path);
    }
    if (status == 0 && head->sanitizers && !project->programs.count)
        notice(&project->options.notices,
               "adding -fsanitize=%s, unless the build names a sanitizer", head->sanitizers);
    if (status == 0)
        status = head->is_kept ? build_copy(project, &requests, error)
                               : build_here(project, &requests, error);
    array_each(request, &requests)
        string_array_free(request);
    array_free(&requests);
    return status;
}

/* The plugin's map in a program has the path of each source that it has code from. */
static bool is_in_a_program(const struct project *project, const char *source)
{
    char *path = path_join(project->roots[REVISION_HEAD], source);
    struct buffer content = {0};
    bool is_found = false;

    array_each(program, &project->programs)
        is_found = is_found || (file_read((*program)->argv[REVISION_HEAD].items[0], TREE_FILE_LIMIT,
                                          &content, &(struct error){0}) == 0 &&
                                memmem(content.data, content.size, path, strlen(path)));
    buffer_free(&content);
    free(path);
    return is_found;
}

bool programs_miss_change(const struct project *project)
{
    const struct workspace *workspace = project->workspace;
    bool misses = !project->programs.count;

    array_each(path, &workspace->edited)
        misses = misses || (!path_is_auxiliary(*path) &&
                            steps_find(&workspace->builds[REVISION_HEAD].steps, *path) &&
                            !is_in_a_program(project, *path));
    return misses;
}
