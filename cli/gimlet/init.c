#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ci/project/base_guess.h"
#include "ci/project/config_file.h"
#include "ci/project/job.h"
#include "ci/project/tree/kinds.h"
#include "cli/gimlet/commands.h"
#include "cli/gimlet/project_flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "graph/command_options.h"

/* A base that was right today would be wrong tomorrow, so only one that is asked for is set. */
static void write_base(const struct project_options *options, struct buffer *text)
{
    struct base_guess guess = {0};

    buffer_append_text(text, "    # Without this line, the base is found anew for each change.\n");
    if (!options->base)
        base_guess(options->root, &guess, &(struct error){0});
    config_append(text, "base",
                  options->base    ? options->base
                  : guess.revision ? guess.revision
                                   : "HEAD~1",
                  !options->base);
    free(guess.revision);
}

static void write_commands(const struct project *project, struct buffer *text)
{
    const struct project_options *options = &project->options;
    char *build = options->build ? string_copy(options->build) : project_build_command(project);
    char *test = project_test_command(project);
    const char *sanitizers = options->sanitizers ? options->sanitizers : "none";

    config_append(text, "build", build ? build : "COMMAND", !build);
    config_append(text, "sanitize", sanitizers, strcmp(sanitizers, DEFAULT_SANITIZERS) == 0);
    array_each(flag, &options->harness_flags)
        config_append(text, "harness-flag", *flag, false);
    config_append(text, "test", test ? test : "COMMAND", !test);
    free(test);
    free(build);
}

/* A program that cannot be read is left to gimlet ci to complain of. */
static void write_options(const struct project_program *tool, struct buffer *text)
{
    struct program program = {0};
    command_option_array options = {0};

    if (program_add_module(&program, tool->argv[REVISION_HEAD].items[0], &(struct error){0}) == 0)
        command_options_find(&program, &options);
    if (options.count)
        buffer_append_text(text, "    # Options of that program. Allow only those that can do no "
                                 "harm, and fill in each " OPTION_VALUE ".\n");
    array_each(option, &options)
        config_append(text, "option", option->text, true);
    command_options_free(&options);
    program_free(&program);
}

static void write_programs(const struct project *project, struct buffer *text)
{
    buffer_append_text(text, "    # Without these lines, every harness is fuzzed, new ones too.\n");
    array_each(item, &project->programs) {
        const struct project_program *program = *item;
        struct buffer command = {0};

        command_add(&command, program->source ? program->name : program->path);
        command_add_all(&command, &program->arguments);
        config_append(text, "program", buffer_text(&command), false);
        buffer_free(&command);
        if (!program->is_harness)
            write_options(program, text);
    }
}

static int write_guesses(const struct project_options *options, const char *path,
                         struct error *error)
{
    struct project project;
    struct buffer text = {0};
    bool failed = project_open_head(&project, options, error) < 0 ||
                  project_build_head(&project, NULL, error) < 0;

    if (!failed) {
        buffer_append_text(&text,
                           "# Options for gimlet ci, named as its flags are. A flag overrides "
                           "its line here.\n[gimlet]\n");
        write_base(options, &text);
        write_commands(&project, &text);
        write_programs(&project, &text);
        failed = file_replace(path, NULL, buffer_bytes(&text), error) < 0;
    }
    buffer_free(&text);
    project_close(&project);
    return failed ? -1 : 0;
}

int command_init(char **argv)
{
    struct project_flags project;
    struct fuzz_flags fuzz;
    const struct flag table[] = {
        {"--repo", "DIR", "the project (default: the one around this folder)",
         .text = &fuzz.repository},
        {"-o", "DIR", "where builds are kept (default " RESULTS_FOLDER ")",
         .text = &fuzz.options.folder},
        {0},
    };
    const struct syntax syntax = {
        "init",
        "[OPTION]...",
        "Builds the project as gimlet ci would, and writes what it has guessed to " CONFIG_FILE ".",
        .tables = {project.table, table},
    };
    struct error error;

    fuzz_flags_init(&fuzz);
    project_flags_init(&project);
    project.skips_config = true;
    project_flags_parse(&project, &fuzz, &syntax, argv);

    char *path = path_join(project.options.root, CONFIG_FILE);
    int status = exists_below(project.options.root, CONFIG_FILE)
                     ? error_set(&error, "%s is there already\nEdit it, or remove it first.", path)
                     : write_guesses(&project.options, path, &error);

    if (status == 0)
        printf("Wrote %s\n", path);
    free(path);
    project_flags_free(&project);
    fuzz_flags_free(&fuzz);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
