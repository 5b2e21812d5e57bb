#include "cli/gimlet/invariants.h"

#include <stdio.h>
#include <stdlib.h>

#include "cli/gimlet/fuzz_flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/triage/violations.h"

struct inspection {

    struct target *target;
    struct executor *executor;

    index_array violated;
    uint32_t violators;
};

static int inspect(void *context, const char *path, struct test_case test, struct error *error)
{
    struct inspection *inspection = context;
    const struct invariants *checks = &inspection->target->program.probes.checks;
    struct buffer text = {0};
    struct run run;

    if (violations_run(inspection->executor, inspection->target, test, &run, &inspection->violated,
                       error) < 0)
        return -1;
    if (!inspection->violated.count)
        return 0;
    inspection->violators++;
    text_append_printable(&text, text_bytes(path));
    buffer_append_text(&text, run_failed(&run) ? " (fails):" : ":");
    array_each(i, &inspection->violated) {
        buffer_append_text(&text, "\n    ");
        invariant_append_line(checks, &checks->all.items[*i], &text);
    }
    puts(buffer_text(&text));
    buffer_free(&text);
    return 0;
}

static int inspect_all(struct inspection *inspection, const struct target_options *options,
                       const string_array *paths, struct error *error)
{
    struct replay_loop loop = {inspect, inspection, .notices = &options->notices};

    if (!(inspection->target = target_open(options, error)) ||
        !(inspection->executor = violations_create(inspection->target, error)) ||
        input_paths_replay(paths, &loop, error) < 0)
        return -1;
    if (!inspection->target->program.probes.checks.all.count)
        return error_set(error,
                         "%s checks no invariant\n"
                         "Compile its sources again with -fplugin-arg-gimlet-invariants=FILE.",
                         options->argv[0]);
    say("%u of %u inputs violate an invariant", inspection->violators, loop.visited);
    return 0;
}

int command_invariants_check(char **argv)
{
    struct target_flags flags;
    const struct syntax syntax = {
        "invariants check",
        "INPUT... [OPTION]... -- PROGRAM [ARG]...",
        "Runs each file, or each file in a folder, on a program that was compiled with\n"
        "-fplugin-arg-gimlet-invariants=FILE, and lists what it violates. Exits 1 if any does.",
        {flags.table},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
        .takes_program = true,
    };

    target_flags_init(&flags);

    struct parsed parsed = flags_parse(&syntax, argv);
    struct target_options options = target_flags_finish(&flags, parsed.program);
    struct inspection inspection = {0};
    struct error error;
    int status = inspect_all(&inspection, &options, &parsed.operands, &error);

    executor_free(inspection.executor);
    target_close(inspection.target);

    array_free(&inspection.violated);
    array_free(&parsed.operands);
    return status < 0 ? say_error(&error) : inspection.violators ? EXIT_FINDING : EXIT_CLEAN;
}
