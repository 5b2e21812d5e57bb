#include <stdio.h>
#include <stdlib.h>

#include "ci/ci.h"
#include "ci/write.h"
#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/gimlet/status.h"
#include "cli/home.h"
#include "cli/say.h"

#define DEFAULT_TIME (60 * SECOND)

static int announce(void *folder, const struct finding *finding, bool is_new, struct error *error)
{
    (void)error;
    status_announce(finding, is_new, folder);
    return 0;
}

static int fuzz(struct campaign_options options, struct stats *stats, struct error *error)
{
    int status = drive_campaign(options, stats, error);

    status_end();
    return status;
}

static int show(const struct verdict *verdict)
{
    struct buffer text = {0};

    verdict_write_text(verdict, &text);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
    return verdict->result == RESULT_FAIL          ? EXIT_FINDING
           : verdict->result == RESULT_NOT_REACHED ? EXIT_NOT_REACHED
                                                   : EXIT_CLEAN;
}

static int judge(struct ci_options *options)
{
    struct campaign_options *campaign = &options->campaign;
    char *tools = home_path("bin");
    struct verdict verdict = {0};
    struct error error;

    options->builder.tools = tools;
    options->builder.interrupted = catch_interruptions();
    options->fuzz = fuzz;
    campaign->listener =
        (struct campaign_listener){.found = announce, .context = (void *)campaign->folder};
    if (!campaign->time_limit && campaign->run_limit == NO_RUN_LIMIT)
        campaign->time_limit = DEFAULT_TIME;
    verdict_unsave(campaign->folder);

    int status = ci_run(options, &verdict, &error) < 0 || verdict_save(&verdict, &error) < 0
                     ? say_error(&error)
                     : show(&verdict);

    verdict_free(&verdict);
    free(tools);
    return status;
}

static void check(const struct syntax *syntax, const struct ci_options *options,
                  const struct fuzz_flags *flags)
{
    if (!options->base || !*options->base)
        flags_refuse(syntax, "--base is missing or empty: name the revision to compare with");
    if (!options->builder.command)
        flags_refuse(syntax, "--build is missing: give the command that builds the program");
    if (!options->campaign.folder || !*options->campaign.folder)
        flags_refuse(syntax, "-o is missing: name a folder for the results");
    if (options->campaign.target.trace == TRACE_PT || options->campaign.target.trace == TRACE_TRAPS)
        flags_refuse(syntax, "a verdict needs the lines of the plugin's map, so leave --trace out");
    if (flags->patch)
        flags_refuse(syntax, "--patch has no use here: the change is all that follows --base");
}

int command_ci(char **argv)
{
    struct ci_options options = {0};
    struct fuzz_flags flags;
    const struct flag table[] = {
        {"--base", "REV", "what to compare with, such as origin/main or HEAD~1",
         .text = &options.base},
        {"--build", "COMMAND", "builds the program with $CC and $CXX, from the root of a tree",
         .text = &options.builder.command},
        {"--fail-on", FAIL_ON_WORDS, "the findings that count (default new,newly-reachable)",
         .set = &options.fail_on},
        {"--require-reach", NULL, "exit 3 if no changed line ran",
         .is_set = &options.requires_reach},
        {"--base-time", "SECONDS", "how long to look for a finding on the base (default: half)",
         .duration = &options.base_time},
        {"--carry", "PATH", "build the base with this tree's file or folder; may be repeated",
         .texts = &options.carried},
        {"--invariants", NULL, "learn likely invariants around the change, and fuzz on them too",
         .is_set = &options.uses_invariants},
        {"--no-base", NULL, "do not build the base, and call every finding new",
         .is_set = &options.skips_base},
        {0},
    };
    const struct syntax syntax = {
        "ci",
        "--base REV --build COMMAND -o DIR [OPTION]... -- PROGRAM [ARG]...",
        "Builds the work tree and the base, fuzzes what changed (for 60 s, without --time), and "
        "says\n"
        "which findings are new and which changed lines did not run. Exits 1 if one is new.",
        {table, flags.table, flags.target.table},
        .takes_program = true,
    };

    fuzz_flags_init(&flags);
    fuzz_flags_finish(&flags, flags_parse(&syntax, argv).program);
    options.campaign = flags.options;
    options.repository = flags.repository;
    check(&syntax, &options, &flags);

    int status = judge(&options);

    array_free(&options.carried);
    fuzz_flags_free(&flags);
    return status;
}
