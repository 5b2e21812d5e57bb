#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/flags.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "harness/harness.h"
#include "patchmap/load.h"

static void append_words(const string_array *words, struct buffer *out)
{
    array_each(word, words) {
        buffer_append_byte(out, ' ');
        text_append_shell_word(out, *word);
    }
}

static void show(const struct harness_options *options, const struct harness_result *result)
{
    struct buffer out = {0};

    buffer_append_text(&out, "Wrote ");
    text_append_printable(&out, text_bytes(options->output));
    buffer_append_text(&out, ". ");
    harness_describe(result, &out);
    buffer_append_text(&out, "\nBuild it with:\n  gimlet-cc -O2");
    append_words(&result->compile_flags, &out);
    buffer_append_byte(&out, ' ');
    text_append_shell_word(&out, options->output);
    append_words(&result->link_flags, &out);
    buffer_append_text(&out, " -o fuzzer\n");
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
}

static bool is_among(const char *absolute, const string_array *paths)
{
    bool found = false;

    array_each(path, paths) {
        char *other = path_absolute(*path);

        found |= strcmp(absolute, other) == 0;
        free(other);
    }
    return found;
}

/* A mistake here would otherwise show only after the search. */
static int check_paths(const struct harness_options *options, struct error *error)
{
    char *output = path_absolute(options->output), *folder = path_parent(output);
    int status = 0;

    if (folder_exists(output) || !folder_exists(folder))
        status = error_set(error, "cannot write %s\nAfter -o, name a file in a folder that exists.",
                           options->output);
    else if (is_among(output, &options->headers) || is_among(output, &options->libraries))
        status = error_set(error, "%s is one of the inputs\nName another file after -o.",
                           options->output);
    array_each(examples, &options->example_folders)
        if (!folder_exists(*examples))
            status = error_set(error, "cannot find the folder %s\nCheck the path after --examples.",
                               *examples);
    free(folder);
    free(output);
    return status;
}

static int draft(struct harness_options options, const char *patch, const char *repository,
                 struct error *error)
{
    struct change *change = NULL;
    struct harness_result result;

    if (check_paths(&options, error) < 0 ||
        (patch && !(change = change_load(patch, repository, error))))
        return -1;

    char *tools = home_path("bin");

    options.tools = tools;
    options.change = change;
    options.interrupted = catch_interruptions();

    int status = harness_draft(&options, &result, error);

    if (status == 0)
        show(&options, &result);
    harness_result_free(&result);
    change_free(change);
    free(tools);
    return status;
}

int command_harness(char **argv)
{
    struct harness_options options = {.progress = say_notices};
    const char *patch = NULL, *repository = NULL;
    const struct flag table[] = {
        {"-o", "FILE", "where to write the draft", .text = &options.output},
        {"-I", "DIR", "where the headers find what they include; may be repeated",
         .texts = &options.include_folders},
        {"-D", "NAME[=VALUE]", "a macro that the headers need; may be repeated",
         .texts = &options.definitions},
        {"-i", "SEED_DIR", "valid inputs to try calls on; may be repeated",
         .texts = &options.seed_folders},
        {"--examples", "DIR", "C files that show the order of calls (default: beside the header)",
         .texts = &options.example_folders},
        {"--patch", "CHANGE", "draft for the functions that lead to this change", .text = &patch},
        {"--repo", "DIR", "the repository (default: the one around this folder)",
         .text = &repository},
        {"--time", "SECONDS", "cut the search short to end in about this time (default 100)",
         .duration = &options.time_limit},
        {0},
    };
    const struct syntax syntax = {
        "harness",
        "HEADER... [OPTION]... -o FILE -- LIBRARY...",
        "Drafts a libFuzzer harness for a C library that was built with gimlet-cc. LIBRARY is an\n"
        "archive, a shared library or an object, or a word for the linker such as -lz.",
        {table},
        .least_operands = 1,
        .most_operands = NONE,
        .takes_program = true,
        .program_is_optional = true,
    };
    struct parsed parsed = flags_parse(&syntax, argv);
    struct error error;

    if (!options.output)
        flags_refuse(&syntax, "-o is missing: name a file for the draft");
    if (!parsed.program || !*parsed.program)
        flags_refuse(&syntax, "the library is missing: name it after --");
    options.headers = parsed.operands;
    for (char **word = parsed.program; *word; word++)
        array_push(&options.libraries, *word);

    int status = draft(options, patch, repository, &error);

    array_free(&options.headers);
    array_free(&options.libraries);
    array_free(&options.include_folders);
    array_free(&options.definitions);
    array_free(&options.seed_folders);
    array_free(&options.example_folders);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}
