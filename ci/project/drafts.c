/* For a project without a harness: its library, and building a drafted harness against that. */
#include <stdlib.h>
#include <string.h>

#include "ci/project/build/link_harness.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/workspace.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"

enum {
    PROGRAMS_SUGGESTED = 5
};

static void add_flags(const struct library *library, struct project_library *out)
{
    static const char *const options[] = {"-I", "-isystem", "-iquote", "-idirafter"};
    string_array flags = {0};

    library_flags(library, "draft.c", &flags);
    array_each(flag, &flags) {
        if (text_starts_with(*flag, "-D"))
            strings_add(&out->definitions, *flag + strlen("-D"));
        for (size_t i = 0; i < COUNT_OF(options); i++)
            if (text_starts_with(*flag, options[i]))
                strings_add(&out->include_folders, *flag + strlen(options[i]));
    }
    string_array_free(&flags);
}

static void add_example_folders(const struct tree *tree, string_array *folders)
{
    array_each(path, &tree->files) {
        char *whole = path_join(tree->root, *path), *folder = path_parent(whole);

        if (path_is_unit(*path) && path_is_auxiliary(*path))
            strings_add(folders, folder);
        free(folder);
        free(whole);
    }
}

const struct project_library *project_library(struct project *project)
{
    struct workspace *workspace = project->workspace;
    const struct library *library = &workspace->library;
    struct project_library *out = &workspace->public_library;

    if (library->object_count && !out->libraries.count) {
        array_push(&out->libraries, path_join(library->build->root, LIBRARY_ARCHIVE));
        array_each(word, &library->externals)
            array_push(&out->libraries, string_copy(*word));
        library_public_headers(library, &out->headers);
        add_flags(library, out);
        add_example_folders(library->tree, &out->example_folders);
        samples_list(project, &out->seed_folders);
    }
    return out->headers.count ? out : NULL;
}

void project_library_free(struct project_library *library)
{
    string_array_free(&library->headers);
    string_array_free(&library->include_folders);
    string_array_free(&library->definitions);
    string_array_free(&library->libraries);
    string_array_free(&library->seed_folders);
    string_array_free(&library->example_folders);
}

/* The base's library was opened by another process. */
static int link_on_base(const struct project *project, const struct harness_order *order,
                        struct error *error)
{
    struct build *base = &project->workspace->builds[REVISION_BASE];
    const struct tree tree = {base->root, .files = project->workspace->tree.files};
    struct library library;

    build_read_steps(base);

    int status =
        library_open(&library, base, &tree, error) < 0 ? -1 : harness_link(&library, order, error);

    library_close(&library);
    return status;
}

/* Returns as harness_link() does. */
int draft_link(const struct project *project, struct project_program *program,
               enum revision revision, struct error *error)
{
    const struct harness_order order = {program->source, program->path,
                                        .flags = &project->options.harness_flags};

    remove_below(project->roots[revision], program->path);

    int status = revision == REVISION_HEAD
                     ? harness_link(&project->workspace->library, &order, error)
                     : link_on_base(project, &order, error);

    if (status == 0 && revision == REVISION_BASE)
        program_set_command(project, program, revision, program->path);
    return status;
}

void project_drop_draft(struct project *project)
{
    project_program_free(project->programs.items[--project->programs.count]);
}

struct project_program *project_add_draft(struct project *project, const char *source,
                                          struct error *error)
{
    char *name = path_without_ending(path_base(source));
    char *path = string_format(PROGRAMS_FOLDER "/drafts/%s", name);
    struct project_program *program = program_add(project, name, path, &(string_array){0});

    program->is_harness = program->is_draft = true;
    program->source = path_absolute(source);
    samples_list(project, &program->provisions.seeds);

    bool failed =
        draft_link(project, program, REVISION_HEAD, error) != 0 ||
        (project->workspace->has_base && draft_link(project, program, REVISION_BASE, error) < 0);

    if (failed)
        project_drop_draft(project);
    free(path);
    free(name);
    return failed ? NULL : program;
}

int project_refuse_no_program(const struct project *project, struct error *error)
{
    const struct workspace *workspace = project->workspace;
    const struct build *head = &workspace->builds[REVISION_HEAD];
    struct buffer lines = {0};
    uint32_t count = 0;

    if (head->recipe->system == SYSTEM_NONE)
        return error_set(
            error, "there is nothing to fuzz: this tree has no CMake, Meson, autotools or Make "
                   "build, and no harness that builds without one\nTo say how it is built, with "
                   "$CC and $CXX, " ADD_TO_CONFIG "build = COMMAND\n    program = PATH @@");
    array_each(step, &head->steps.linkings)
        if (!step->is_shared && !path_is_auxiliary(step->output) && count++ < PROGRAMS_SUGGESTED)
            buffer_printf(&lines, "%sprogram = %s @@", lines.size ? "\n    " : "", step->output);
    error_format(
        error,
        "there is nothing to fuzz: %s, and no test was seen to give a program an input\n"
        "Draft a harness with gimlet harness, or, with @@ for the input file, " ADD_TO_CONFIG "%s",
        workspace->harness_sources.count ? "no harness builds"
                                         : "no source defines LLVMFuzzerTestOneInput()",
        lines.size ? buffer_text(&lines) : "program = PATH @@");
    buffer_free(&lines);
    return -1;
}
