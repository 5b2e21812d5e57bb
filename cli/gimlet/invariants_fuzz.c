#include "cli/gimlet/invariants.h"

#include <stdlib.h>

#include "ci/project/build.h"
#include "cli/gimlet/drive.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/gimlet/status.h"
#include "cli/home.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "miner/cycle.h"
#include "patchmap/load.h"

struct workshop {
    struct builder builder;
    char *root, *log;
};

static int build(void *context, const char *argument, struct error *error)
{
    struct workshop *workshop = context;

    workshop->builder.plugin_argument = argument;
    return build_run(&workshop->builder, workshop->root, workshop->log, error);
}

static int fuzz(struct campaign_options options, struct stats *stats, struct error *error)
{
    int status = drive_campaign(options, stats, error);

    status_end();
    return status;
}

static int drive_cycle(struct cycle *cycle, const char *command)
{
    char *tools = home_path("bin");
    struct workshop workshop = {
        .builder = {.command = command, .tools = tools, .interrupted = catch_interruptions()},
        .root = path_absolute("."),
        .log = path_join(cycle->campaign.folder, "build.log"),
    };
    struct error error;

    cycle->campaign.interrupted = workshop.builder.interrupted;
    cycle->context = &workshop;

    int status = cycle_run(cycle, &error);

    free(workshop.log);
    free(workshop.root);
    free(tools);
    if (status < 0)
        return say_error(&error);
    status_summarize(&cycle->stats, cycle->campaign.folder);
    return cycle->stats.findings ? EXIT_FINDING : EXIT_CLEAN;
}

static int aim_and_drive(struct cycle *cycle, const struct fuzz_flags *flags, const char *command)
{
    struct change *change = NULL;
    struct error error;

    if (flags->patch && !(change = change_load(flags->patch, flags->repository, &error)))
        return say_error(&error);
    if (change)
        change->notices = say_notices;
    cycle->campaign = flags->options;
    cycle->campaign.change = change;

    int status = drive_cycle(cycle, command);

    change_free(change);
    return status;
}

int command_invariants_fuzz(char **argv)
{
    struct cycle cycle = {.build = build, .fuzz = fuzz, .progress = show_mining};
    const char *command = NULL;
    struct policy_flags policy;
    struct fuzz_flags flags;
    const struct flag table[] = {
        {"--build", "COMMAND", "compiles all of the program anew, with $CC and $CXX",
         .text = &command},
        {"--plateau", "SECONDS", "mine after this long without progress (default: up to 60)",
         .duration = &cycle.plateau},
        {0},
    };
    const struct syntax syntax = {
        "invariants fuzz",
        "--build COMMAND [-i SEED_DIR]... -o DIR [OPTION]... -- PROGRAM [ARG]...",
        "Fuzzes until coverage levels off, mines invariants, rebuilds with checks and goes on,\n"
        "learning again whenever progress stops. Exits 1 if there is a finding.",
        {table, policy.table, flags.table, flags.target.table},
        .takes_program = true,
    };

    fuzz_flags_init(&flags);
    policy_flags_init(&policy);
    fuzz_flags_finish(&flags, flags_parse(&syntax, argv).program);
    fuzz_flags_refuse_comparing(&flags, &syntax);
    cycle.policy = policy.policy;
    if (!command)
        flags_refuse(&syntax, "--build is missing: give the command that builds the program");
    if (!flags.options.folder || !*flags.options.folder)
        flags_refuse(&syntax, "-o is missing: name a folder for the results");

    int status = aim_and_drive(&cycle, &flags, command);

    fuzz_flags_free(&flags);
    return status;
}
