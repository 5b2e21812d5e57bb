#include <stdio.h>
#include <stdlib.h>

#include "ci/ci.h"
#include "ci/write.h"
#include "cli/gimlet/commands.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/project_flags.h"
#include "cli/gimlet/status.h"
#include "cli/say.h"

#define DEFAULT_TIME (60 * SECOND)

/* The verdict names the blockers that lead to the change. The others are beside the point. */
static void show_progress(void *context, const struct stats *stats)
{
    (void)context;
    if (!stats) {
        status_end();
        return;
    }

    struct stats shown = *stats;

    shown.stall.count = 0;
    status_show(&shown);
}

static int fuzz(struct campaign_options options, struct stats *stats, struct error *error)
{
    if (!options.listener.progress)
        options.listener.progress = show_progress;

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
    struct verdict verdict = {0};
    struct error error;

    if (!campaign->time_limit && campaign->run_limit == NO_RUN_LIMIT)
        campaign->time_limit = DEFAULT_TIME;
    verdict_unsave(campaign->folder);

    int status = ci_run(options, &verdict, &error) < 0 || verdict_save(&verdict, &error) < 0
                     ? say_error(&error)
                     : show(&verdict);

    verdict_free(&verdict);
    return status;
}

int command_ci(char **argv)
{
    struct ci_options options = {
        .fuzz = fuzz, .progress = show_progress, .announce = status_announce};
    struct project_flags project;
    struct fuzz_flags flags;
    bool skips_draft = false;
    const struct flag table[] = {
        {"--fail-on", FAIL_ON_WORDS,
         "what fails the run (default: findings that are new or newly reachable)",
         .set = &options.fail_on},
        {"--accept", "ID", "report that finding or difference, but do not fail; may be repeated",
         .texts = &options.accepted},
        {"--require-reach", NULL, "exit 3 if no changed line ran",
         .is_set = &options.requires_reach},
        {"--base-time", "SECONDS", "how long to look for a finding on the base (default: a sixth)",
         .duration = &options.base_time},
        {"--no-draft", NULL, "do not draft a harness for changed code that none calls",
         .is_set = &skips_draft},
        {"--invariants", NULL, "learn likely invariants around the change, and fuzz on them too",
         .is_set = &options.uses_invariants},
        {0},
    };
    const struct syntax syntax = {
        "ci",
        "[OPTION]... [-- PROGRAM [ARG]...]",
        "Builds the work tree and the base, fuzzes what changed (for 60 s, without --time), and "
        "says\n"
        "which findings are new and which changed lines did not run. Exits 1 if one is new.\n"
        "It needs no option: the base, the build, the programs and the seeds are found.",
        {project.table, table, flags.table, flags.target.table},
        .takes_program = true,
        .program_is_optional = true,
        .usual = (const char *[]){"--time", "--base", "--build", "--program", "--accept", NULL},
        .hidden = (const char *[]){"--patch", "--trace", "--module", NULL},
    };

    fuzz_flags_init(&flags);
    project_flags_init(&project);
    project_flags_parse(&project, &flags, &syntax, argv);
    options.campaign = flags.options;
    options.project = project.options;
    if (!flags.checks)
        options.campaign.checks = ALL_CHECKS;
    options.project.may_draft = !skips_draft && !options.uses_invariants;
    if (flags.options.target.trace == TRACE_PT || flags.options.target.trace == TRACE_TRAPS)
        flags_refuse(&syntax,
                     "a verdict needs the lines of the plugin's map, so leave --trace out");
    if (flags.patch)
        flags_refuse(&syntax, "--patch has no use here: the change is all that follows --base");

    int status = judge(&options);

    array_free(&options.accepted);
    project_flags_free(&project);
    fuzz_flags_free(&flags);
    return status;
}
