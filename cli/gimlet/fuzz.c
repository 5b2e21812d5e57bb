#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/gimlet/status.h"
#include "cli/say.h"
#include "patchmap/load.h"

static int fuzz(struct fuzz_flags *flags)
{
    struct change *change = NULL;
    struct error error;
    struct stats stats;

    if (flags->patch && !(change = change_load(flags->patch, flags->repository, &error)))
        return say_error(&error);
    if (change)
        change->notices = say_notices;
    flags->options.change = change;

    int status = drive_campaign(flags->options, &stats, &error);

    change_free(change);
    if (status < 0)
        return say_error(&error);
    status_summarize(&stats, flags->options.folder);
    /* Slurm would show a task that found a bug as one that failed. */
    return stats.findings && !flags->options.team ? EXIT_FINDING : EXIT_CLEAN;
}

int command_fuzz(char **argv)
{
    struct fuzz_flags flags;
    const struct flag table[] = {
        {"--team", "NAME", "work for a team that gimlet cluster has set up",
         .text = &flags.options.team},
        {0},
    };
    const struct syntax syntax = {
        "fuzz",
        "[-i SEED_DIR]... -o DIR [OPTION]... -- PROGRAM [ARG]...",
        "Fuzzes a program. @@ in an argument is the input's path; without it, the input goes to "
        "the\n"
        "harness or to standard input. Exits 1 if there is a finding.",
        {flags.table, flags.target.table, table},
        .takes_program = true,
    };

    fuzz_flags_init(&flags);
    fuzz_flags_finish(&flags, flags_parse(&syntax, argv).program);
    fuzz_flags_refuse_comparing(&flags, &syntax);
    if (!flags.options.folder)
        flags_refuse(&syntax, "-o is missing: name a folder for the results");

    int status = fuzz(&flags);

    fuzz_flags_free(&flags);
    return status;
}
