#include "cli/gimlet/fuzz_flags.h"

#include <stdlib.h>
#include <string.h>

#include "cli/say.h"
#include "common/base/hash.h"

void target_flags_init(struct target_flags *flags)
{
    struct target_options *options = &flags->options;
    const struct flag table[COUNT_OF(flags->table)] = {
        {"--timeout", "MS", "a run that takes longer is a hang (default 1000)",
         .number = &options->timeout_ms, .least = 1, .most = 86400000},
        {"--memory", "MB", "limit on resident memory, or 0 for none (default 2560)",
         .number = &options->memory_mb, .most = 1 << 30},
        {"--ignore-leaks", NULL, "do not look for leaks under ASan",
         .is_set = &options->ignore_leaks},
        {"--suffix", "TEXT", "the ending of the input file's name; @@.png means the same",
         .text = &options->suffix},
        {"--trace", "auto|plugin|pt|traps", "where coverage comes from (default auto)",
         .choice = &flags->trace},
        {"--module", "NAME", "without the plugin, cover only this file; may be repeated",
         .texts = &options->modules},
    };

    *flags = (struct target_flags){.options = {.timeout_ms = DEFAULT_TIMEOUT_MS,
                                               .memory_mb = DEFAULT_MEMORY_MB,
                                               .notices = say_notices}};
    memcpy(flags->table, table, sizeof table);
}

struct target_options target_flags_finish(const struct target_flags *flags, char **program)
{
    static const enum trace_method traces[] = {TRACE_AUTO, TRACE_PLUGIN, TRACE_PT, TRACE_TRAPS};
    struct target_options options = flags->options;

    options.trace = traces[flags->trace];
    options.argv = program;
    return options;
}

void fuzz_flags_init(struct fuzz_flags *flags)
{
    struct campaign_options *options = &flags->options;
    const struct flag table[COUNT_OF(flags->table)] = {
        {"-i", "SEED_DIR", "inputs to start from; may be repeated",
         .texts = &options->seed_folders},
        {"-o", "DIR", "the campaign's folder; an existing one is resumed",
         .text = &options->folder},
        {"--time", "SECONDS", "stop after this long", .duration = &options->time_limit},
        {"--runs", "N", "stop after this many runs; with --seed, the search repeats exactly",
         .number = &options->run_limit},
        {"--stop-on-crash", NULL, "stop at the first finding", .is_set = &options->stop_on_finding},
        {"--seed", "N", "seed for the random choices", .number = &options->seed},
        {"-j", "N", "workers (default 1)", .number = &options->jobs, .least = 1, .most = 1024},
        {"--dict", "FILE", "a libFuzzer or AFL dictionary; may be repeated",
         .texts = &options->dictionaries},
        {"--option", "TEXT", "arguments that may go first on the command line; %d is a number",
         .texts = &options->allowed_options},
        {"--max-len", "BYTES", "longest input (default 16384, or the longest seed up to 1 MB)",
         .number = &options->max_size, .least = 1, .most = INPUT_LIMIT},
        {"--patch", "CHANGE", "aim at a commit, a range or a diff file", .text = &flags->patch},
        {"--repo", "DIR", "the repository (default: the one around this folder)",
         .text = &flags->repository},
        {"--aim", "guided|off|marking|marking-8|reverse-marking",
         "how to use the change (default guided)", .choice = &flags->aim_method},
        {"--patch-log", "FILE", "log the hits on the change every 200 ms",
         .text = &options->patch_log},
        {"--errors", "off|truncate|auto",
         "what to do about inputs that end in error handling (default off)",
         .choice = &flags->errors},
        {"--check", "uninitialized|injected|behavior|slowdown|none",
         "also look for these (default: all for ci, which alone has the last two; none for fuzz)",
         .set = &flags->checks},
        {"--without", "LIST", "switch techniques off; a wrong name lists the right ones",
         .texts = &options->without},
    };

    *flags = (struct fuzz_flags){.options.jobs = 1, .options.run_limit = NO_RUN_LIMIT};
    /* Small enough to survive any reader of JSON, so that it can be passed back to --seed. */
    options->seed = hash_combine(clock_now(), (uint64_t)getpid()) >> 33;
    target_flags_init(&flags->target);
    memcpy(flags->table, table, sizeof table);
}

void fuzz_flags_finish(struct fuzz_flags *flags, char **program)
{
    flags->options.target = target_flags_finish(&flags->target, program);
    flags->options.aim_method = flags->aim_method;
    flags->options.errors = flags->errors;
    flags->options.checks = flags->checks & ALL_CHECKS;
}

void fuzz_flags_refuse_comparing(const struct fuzz_flags *flags, const struct syntax *syntax)
{
    if (flags->checks & (CHECK_BEHAVIOR | CHECK_SLOWDOWN))
        flags_refuse(syntax, "--check behavior and slowdown compare with a base, so use gimlet ci");
}

void fuzz_flags_free(struct fuzz_flags *flags)
{
    array_free(&flags->options.seed_folders);
    array_free(&flags->options.dictionaries);
    array_free(&flags->options.allowed_options);
    array_free(&flags->options.without);
    array_free(&flags->target.options.modules);
}
