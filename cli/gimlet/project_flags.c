#include "cli/gimlet/project_flags.h"

#include <stdlib.h>
#include <string.h>

#include "ci/project/config_file.h"
#include "cli/gimlet/config.h"
#include "cli/gimlet/drive.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/file.h"

void project_flags_init(struct project_flags *flags)
{
    struct project_options *options = &flags->options;
    const struct flag table[COUNT_OF(flags->table)] = {
        {"--base", "REV", "what to compare with, such as origin/main or HEAD~1",
         .text = &options->base},
        {"--base-dir", "DIR", "compare with that source tree instead",
         .text = &options->base_folder},
        {"--base-without", "PATCH", "compare with this tree less that patch; may be repeated",
         .texts = &options->reversed_patches},
        {"--no-base", NULL, "do not build the base, and call every finding new",
         .is_set = &options->skips_base},
        {"--carry", "PATH", "build the base with this tree's file or folder; may be repeated",
         .texts = &options->carried},
        {"--build", "COMMAND", "builds the programs with $CC and $CXX, from the root of a tree",
         .text = &options->build},
        {"--sanitize", "LIST",
         "for a build that names none (default " DEFAULT_SANITIZERS "), or none",
         .text = &options->sanitizers},
        {"--program", "PATH", "fuzz this harness, or program with arguments; may be repeated",
         .texts = &options->programs},
        {"--harness-flag", "FLAG", "for harnesses that Gimlet itself builds; may be repeated",
         .texts = &options->harness_flags},
        {"--test", "COMMAND", "runs the tests, whose inputs become seeds", .text = &options->test},
        {"--test-time", "SECONDS", "how long the tests may run (default 20)",
         .duration = &options->test_time},
        {"--no-tests", NULL, "do not run the tests", .is_set = &options->skips_tests},
    };

    *flags = (struct project_flags){.options = {.sanitizers = DEFAULT_SANITIZERS,
                                                .tools = home_path("bin"),
                                                .notices = say_notices}};
    memcpy(flags->table, table, sizeof table);
}

static const char *keep(struct project_flags *flags, char *text)
{
    array_push(&flags->kept, text);
    return text;
}

/* Without git, nothing marks the top of a tree, so it is the folder that the user is in. */
static const char *find_root(struct project_flags *flags, const char *repository)
{
    const struct project_options *options = &flags->options;
    const char *start = repository ? repository : ".";
    bool needs_no_git = options->base_folder || options->reversed_patches.count;

    return keep(flags, needs_no_git || !folder_exists(start) ? path_absolute(start)
                                                             : tree_find_root(start));
}

/* A repository can hold a link of that name, and Gimlet removes old builds below it. */
static const char *usual_folder(struct project_flags *flags, const struct syntax *syntax)
{
    char *here = path_absolute("."), *path = config_path(flags->options.root, RESULTS_FOLDER);
    bool is_here = strcmp(here, flags->options.root) == 0;

    free(here);
    if (!path && folder_exists(flags->options.root))
        flags_refuse(syntax,
                     RESULTS_FOLDER " is a link out of the tree; to use it, name it with -o");
    keep(flags, path);
    return is_here || !path ? RESULTS_FOLDER : path;
}

static void check(const struct project_options *options, const struct syntax *syntax)
{
    const char *list = options->sanitizers;

    if ((options->base && !*options->base) || (options->base_folder && !*options->base_folder))
        flags_refuse(syntax, "--base is empty: name what to compare with, or leave it out");
    if (!!options->base + !!options->base_folder + !!options->reversed_patches.count > 1)
        flags_refuse(syntax, "there is one base: give --base, --base-dir or --base-without");
    if (!*options->folder)
        flags_refuse(syntax, "-o is empty: name a folder for the results");
    if (!*list || list[strspn(list, "abcdefghijklmnopqrstuvwxyz-,")])
        flags_refuse(syntax, "--sanitize takes a list as -fsanitize= does, or none, not '%s'",
                     list);
}

void project_flags_parse(struct project_flags *flags, struct fuzz_flags *fuzz,
                         const struct syntax *syntax, char **argv)
{
    struct project_options *options = &flags->options;
    char **program = flags_parse(syntax, argv).program;

    options->root = find_root(flags, fuzz->repository);
    if (!flags->skips_config)
        config_apply(syntax, argv, options->root, &flags->kept);
    if (!fuzz->options.folder)
        fuzz->options.folder = usual_folder(flags, syntax);
    fuzz_flags_finish(fuzz, program);
    options->argv = program;
    options->folder = fuzz->options.folder;
    options->interrupted = catch_interruptions();
    check(options, syntax);
    if (strcmp(options->sanitizers, "none") == 0)
        options->sanitizers = NULL;
}

void project_flags_free(struct project_flags *flags)
{
    array_free(&flags->options.reversed_patches);
    array_free(&flags->options.carried);
    array_free(&flags->options.programs);
    array_free(&flags->options.harness_flags);
    string_array_free(&flags->kept);
    free((char *)flags->options.tools);
}
