#include "cli/gimlet/project_flags.h"

#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/drive.h"
#include "cli/home.h"
#include "cli/say.h"

void project_flags_init(struct project_flags *flags)
{
    struct project_options *options = &flags->options;
    const struct flag table[COUNT_OF(flags->table)] = {
        {"--base", "REV", "what to compare with, such as origin/main or HEAD~1",
         .text = &options->base},
        {"--build", "COMMAND", "builds the program with $CC and $CXX, from the root of a tree",
         .text = &options->build},
        {"--carry", "PATH", "build the base with this tree's file or folder; may be repeated",
         .texts = &options->carried},
        {"--no-base", NULL, "do not build the base, and call every finding new",
         .is_set = &options->skips_base},
    };

    *flags = (struct project_flags){.options = {.tools = home_path("bin"), .notices = say_notices}};
    memcpy(flags->table, table, sizeof table);
}

void project_flags_parse(struct project_flags *flags, struct fuzz_flags *fuzz,
                         const struct syntax *syntax, char **argv)
{
    struct project_options *options = &flags->options;

    fuzz_flags_finish(fuzz, flags_parse(syntax, argv).program);
    options->argv = fuzz->options.target.argv;
    options->repository = fuzz->repository;
    options->folder = fuzz->options.folder;
    options->interrupted = catch_interruptions();
    if (!options->base || !*options->base)
        flags_refuse(syntax, "--base is missing or empty: name the revision to compare with");
    if (!options->build)
        flags_refuse(syntax, "--build is missing: give the command that builds the program");
    if (!options->folder || !*options->folder)
        flags_refuse(syntax, "-o is missing: name a folder for the results");
}

void project_flags_free(struct project_flags *flags)
{
    array_free(&flags->options.carried);
    free((char *)flags->options.tools);
}
