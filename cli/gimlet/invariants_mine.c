#include "cli/gimlet/invariants.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/fuzz_flags.h"
#include "cli/gimlet/status.h"
#include "cli/say.h"
#include "patchmap/load.h"

#define BAR_PERIOD (100 * MILLISECOND)
#define LINE_PERIOD (5 * SECOND)

enum {
    BAR_WIDTH = 30
};

void policy_flags_init(struct policy_flags *flags)
{
    struct mine_policy *policy = &flags->policy;
    const struct flag table[COUNT_OF(flags->table)] = {
        {"--min-support", "N", "distinct inputs that must run a block to learn from it (default 5)",
         .number = &policy->support, .least = 1, .most = UINT32_MAX},
        {"--overhead", "PERCENT", "estimated run time for checks, or 0 for no limit (default 25)",
         .number = &policy->overhead, .most = 10000},
        {"--isolate-classless", NULL, "do not relate a value that meets no other to all the rest",
         .is_set = &policy->isolates_classless},
    };

    *policy = DEFAULT_MINE_POLICY;
    memcpy(flags->table, table, sizeof table);
}

void show_mining(const char *stage, uint32_t done, uint32_t total)
{
    /* There is one screen. */
    static uint64_t last_shown;
    uint64_t now = clock_now(), period = status_is_live() ? BAR_PERIOD : LINE_PERIOD;
    struct buffer bar = {0};

    if (!last_shown)
        last_shown = now;
    if (now - last_shown < period)
        return;
    last_shown = now;
    if (!status_is_live()) {
        say("%s: %u of %u inputs", stage, done, total);
        return;
    }
    buffer_printf(&bar, "  %-11s[", stage);
    for (uint64_t i = 0; i < BAR_WIDTH; i++)
        buffer_append_byte(&bar, i * total < (uint64_t)done * BAR_WIDTH ? '#' : '.');
    buffer_printf(&bar, "] %u of %u inputs\n", done, total);
    status_redraw(&bar);
    buffer_free(&bar);
}

static int mine_around(struct mine_options *options, const char *patch, const char *repository,
                       const char *path)
{
    struct change *change = NULL;
    struct mine_figures figures;
    struct error error;

    if (patch && !(change = change_load(patch, repository, &error)))
        return say_error(&error);
    if (change)
        change->notices = say_notices;
    options->change = change;

    int status = mine_to_file(options, path, &figures, &error);

    change_free(change);
    return status < 0 ? say_error(&error) : EXIT_CLEAN;
}

int command_invariants_mine(char **argv)
{
    struct mine_options options = {.progress = show_mining};
    const char *path = NULL, *patch = NULL, *repository = NULL;
    struct target_flags target;
    struct policy_flags policy;
    const struct flag table[] = {
        {"-i", "CORPUS_DIR", "inputs to learn from; may be repeated", .texts = &options.folders},
        {"-o", "FILE", "the invariant file to write", .text = &path},
        {"-j", "N", "workers (default: one for each core, up to 8)", .number = &options.jobs,
         .least = 1, .most = 256},
        {"--patch", "CHANGE", "learn only in and around a commit, a range or a diff file",
         .text = &patch},
        {"--repo", "DIR", "the repository (default: the one around this folder)",
         .text = &repository},
        {0},
    };
    const struct syntax syntax = {
        "invariants mine",
        "-i CORPUS_DIR -o FILE [OPTION]... -- PROGRAM [ARG]...",
        "Runs a corpus on a program that was compiled with -fplugin-arg-gimlet-learn, and writes\n"
        "what held for every input. Compile with -fplugin-arg-gimlet-invariants=FILE to use it.",
        {table, policy.table, target.table},
        .takes_program = true,
    };

    target_flags_init(&target);
    policy_flags_init(&policy);
    options.target = target_flags_finish(&target, flags_parse(&syntax, argv).program);
    options.policy = policy.policy;
    if (!options.folders.count)
        flags_refuse(&syntax, "-i is missing: name a corpus to learn from");
    if (!path)
        flags_refuse(&syntax, "-o is missing: name a file for the invariants");

    int status = mine_around(&options, patch, repository, path);

    array_free(&options.folders);
    return status;
}
