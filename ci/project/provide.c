/* Seeds, dictionaries and options for each program, and the programs that only the tests show. */
#include <stdlib.h>
#include <string.h>

#include "ci/project/seeds/recording.h"
#include "ci/project/tree/kinds.h"
#include "ci/project/workspace.h"
#include "common/base/file.h"
#include "common/base/string_set.h"
#include "common/base/text.h"
#include "patchmap/diff/paths.h"

#define RECORDING_FOLDER "seeds"
/* The name under which seeds are recorded for programs that no test runs. */
#define ANY_PROGRAM "any program"

enum {
    MOST_SAMPLES = 500
};

void recording_forget(const struct workspace *workspace)
{
    remove_below(workspace->folder, RECORDING_FOLDER);
}

bool recording_holds(const struct workspace *workspace, const char *path)
{
    const char *kept = path_below(path, workspace->folder);

    return kept && path_below(kept, RECORDING_FOLDER);
}

static void add_sample(const struct project *project, const char *path, string_array *samples)
{
    char *whole = path_join(project->roots[REVISION_HEAD], path), *resolved = path_absolute(whole);

    if (path_is_sample(path) && path_below(resolved, project->roots[REVISION_HEAD]) &&
        path_is_regular(resolved))
        array_push(samples, string_copy(resolved));
    free(resolved);
    free(whole);
}

void samples_list(const struct project *project, string_array *samples)
{
    string_array all = {0};

    array_each(path, &project->workspace->tree.files)
        add_sample(project, *path, &all);
    for (uint32_t i = 0; i < all.count; i += all.count / MOST_SAMPLES + 1)
        array_push(samples, string_copy(all.items[i]));
    string_array_free(&all);
}

static bool are_equal(const string_array *one, const string_array *other)
{
    bool equal = one->count == other->count;

    for (uint32_t i = 0; equal && i < one->count; i++)
        equal = strcmp(one->items[i], other->items[i]) == 0;
    return equal;
}

/* Programs inherit Gimlet's environment, and each revision's runs at its own root. */
static void apply_setting(const struct project *project, const char *setting)
{
    size_t length = strcspn(setting, "=");
    char *name = memory_copy(setting, length);

    if (setting[length] && !getenv(name) && setenv(name, setting + length + 1, false) == 0)
        notice(&project->options.notices, "setting %s, as the tests do", setting);
    free(name);
}

static void add_recorded(struct project_program *program, const char *folder)
{
    strings_add(&program->provisions.seeds, folder);
    strings_add(&program->spare_seeds, folder);
}

static void adopt(const struct project *project, struct project_program *program,
                  const struct recorded_command *command)
{
    array_each(setting, &command->settings)
        apply_setting(project, *setting);
    add_recorded(program, command->seeds);
    if (are_equal(&program->arguments, &command->arguments))
        array_each(option, &command->options)
            strings_add(&program->options, *option);
}

/* A program that the user has named without arguments gets those that the tests give it most. */
static void complete_named(struct project *project, struct project_program *program,
                           const recorded_command_array *commands)
{
    bool lacks_arguments = !program->arguments.count && !project->options.argv;

    array_each(command, commands) {
        if (strcmp(command->program, program->path) != 0)
            continue;
        if (lacks_arguments) {
            array_each(argument, &command->arguments)
                array_push(&program->arguments, string_copy(*argument));
            string_array_free(&program->argv[REVISION_HEAD]);
            program_set_command(project, program, REVISION_HEAD, program->path);
        }
        lacks_arguments = false;
        adopt(project, program, command);
    }
}

static bool is_made_by_build(const struct build *build, const char *program)
{
    array_each(step, &build->steps.linkings)
        if (strcmp(step->output, program) == 0)
            return true;
    return false;
}

/* The base's tests are never built, so a program that only they build has no base. */
static void add_commands(struct project *project, const recorded_command_array *commands,
                         bool auxiliary)
{
    const struct build *head = &project->workspace->builds[REVISION_HEAD];

    array_each(command, commands) {
        if (path_is_auxiliary(command->program) != auxiliary ||
            !is_made_by_build(head, command->program) ||
            binary_defines(head->root, command->program, "__gimlet_has_harness"))
            continue;

        const char *inside = path_below(command->program, BUILD_FOLDER);
        struct buffer name = {0};

        command_add(&name, inside ? inside : command->program);
        command_add_all(&name, &command->arguments);

        struct project_program *program =
            program_add(project, buffer_text(&name), command->program, &command->arguments);

        adopt(project, program, command);
        array_each(other, commands)
            if (strcmp(other->program, command->program) == 0)
                add_recorded(program, other->seeds);
        buffer_free(&name);
    }
}

static void apply_recording(struct project *project, const char *folder,
                            const recorded_command_array *commands)
{
    const struct project_options *options = &project->options;
    uint32_t before = project->programs.count;

    array_each(program, &project->programs) {
        bool is_harness = (*program)->is_harness;
        const char *name = is_harness ? (*program)->name : ANY_PROGRAM;
        char *seeds = recording_seeds_of(folder, name, false);
        char *added = recording_seeds_of(folder, name, true);

        if (!is_harness)
            complete_named(project, *program, commands);
        if (folder_exists(seeds) && (is_harness || !(*program)->provisions.seeds.count))
            add_recorded(*program, seeds);
        if (folder_exists(added))
            strings_add(&(*program)->provisions.seeds, added);
        free(added);
        free(seeds);
    }
    if (options->argv || options->programs.count || !programs_miss_change(project))
        return;
    add_commands(project, commands, false);
    if (!before && !project->programs.count)
        add_commands(project, commands, true);
}

static int record(struct project *project, struct error *error)
{
    const struct project_options *options = &project->options;
    const struct workspace *workspace = project->workspace;
    char *folder = path_join(workspace->folder, RECORDING_FOLDER);
    char *log = path_join(workspace->folder, "tests.log"), *command = project_test_command(project);
    struct recording_order order = {
        {&workspace->builds[REVISION_HEAD], options->test, &workspace->edited,
         options->test_time ? options->test_time : DEFAULT_TEST_TIME, log, &workspace->library},
        .runs_tests = !options->skips_tests,
        folder};
    recorded_command_array commands = {0};

    array_each(program, &project->programs)
        if ((*program)->is_harness)
            array_push(&order.harnesses, {(*program)->name, (*program)->argv[REVISION_HEAD].items});
    if (order.harnesses.count < project->programs.count)
        array_push(&order.harnesses, {.name = ANY_PROGRAM});
    array_each(path, &workspace->edited)
        add_sample(project, *path, &order.new_samples);
    samples_list(project, &order.samples);
    if (order.runs_tests && command)
        notice(&options->notices, "seeds come from the tests: %s", command);

    int status = recording_obtain(&order, &commands, error);

    if (status == 0)
        apply_recording(project, folder, &commands);
    recorded_commands_free(&commands);
    string_array_free(&order.new_samples);
    string_array_free(&order.samples);
    array_free(&order.harnesses);
    free(command);
    free(log);
    free(folder);
    return status;
}

/* OSS-Fuzz's scripts put these beside the program, where git ignores them. */
static void find_provisions(struct project *project, struct project_program *program)
{
    static const char *const endings[] = {"_seed_corpus.zip", ".dict", ".options"};
    const struct build *head = &project->workspace->builds[REVISION_HEAD];
    struct tree tree = {.root = string_copy(head->root)};
    const struct notices *notices = &project->options.notices;

    array_each(path, &project->workspace->tree.files)
        array_push(&tree.files, string_copy(*path));
    for (size_t i = 0; *program->path != '/' && i < COUNT_OF(endings); i++) {
        char *path = string_format("%s%s", program->path, endings[i]);

        tree_add(&tree, path, &(struct error){0});
        free(path);
    }
    provisions_find(&program->provisions, &tree, program->source ? program->source : program->path,
                    path_base(program->path), !head->is_kept, notices);
    tree_close(&tree);
}

static void describe_seeds(const struct project *project, const struct project_program *program,
                           struct buffer *out)
{
    uint32_t recorded = 0;

    if (!project->options.argv)
        array_each(path, &project->options.given_seeds)
            buffer_printf(out, ", seeds in %s", *path);
    array_each(path, &program->provisions.seeds) {
        const char *inside = path_below(*path, project->roots[REVISION_HEAD]);
        string_array names = {0};

        if (recording_holds(project->workspace, *path))
            folder_list(*path, &names, &(struct error){0});
        else
            buffer_printf(out, ", seeds in %s", inside ? inside : *path);
        array_each(name, &names)
            recorded += **name != '.';
        string_array_free(&names);
    }
    if (recorded)
        buffer_printf(out, ", %u seed%s from the tests", recorded, recorded == 1 ? "" : "s");
}

static void announce(const struct project *project, const struct project_program *program)
{
    struct buffer has = {0};

    describe_seeds(project, program, &has);
    array_each(path, &program->provisions.dictionaries)
        buffer_printf(&has, ", %s", path_base(*path));
    if (program->options.count)
        buffer_printf(&has, ", %u option%s", program->options.count,
                      program->options.count == 1 ? "" : "s");
    if (program->provisions.max_size)
        buffer_printf(&has, ", max_len %u", (unsigned)program->provisions.max_size);
    if (has.size || !project->options.argv)
        notice(&project->options.notices, "the %s %s has %s",
               program->is_harness ? "harness" : "program", program->name,
               has.size ? buffer_text(&has) + strlen(", ") : "no seeds");
    buffer_free(&has);
}

int programs_provide(struct project *project, struct error *error)
{
    bool is_kept = project->workspace->builds[REVISION_HEAD].is_kept;

    array_each(program, &project->programs)
        find_provisions(project, *program);
    /* In the user's own tree the tests run only if they are named, and nothing says when they
       have changed. */
    if (!is_kept)
        recording_forget(project->workspace);
    if ((is_kept || project->options.test) && record(project, error) < 0)
        return -1;
    array_each(program, &project->programs)
        announce(project, *program);
    return 0;
}
