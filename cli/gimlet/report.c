#include <stdio.h>
#include <stdlib.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "report/report.h"

struct outputs {
    bool json, compare;
    const char *lcov, *html;
    uint64_t top;
};

static int save(const struct report *report, const char *path,
                void (*write_to)(const struct report *, struct buffer *), struct error *error)
{
    struct buffer text = {0};

    if (!path)
        return 0;
    write_to(report, &text);

    int status = file_replace(path, NULL, buffer_bytes(&text), error);

    buffer_free(&text);
    return status;
}

static void print(const struct report *report, const struct outputs *outputs)
{
    struct buffer text = {0};

    if (outputs->json)
        json_append(&text, report_json(report));
    else if (outputs->compare)
        report_write_comparison(report, (uint32_t)outputs->top, &text);
    else
        report_write_text(report, (uint32_t)outputs->top, &text);
    fputs(buffer_text(&text), stdout);
    buffer_free(&text);
}

static int report_on(const struct report_options *options, const struct outputs *outputs)
{
    struct error error;
    struct report *report = report_build(options, &error);

    if (!report)
        return say_error(&error);
    array_each(warning, &report->warnings)
        say("%s", *warning);

    bool failed = save(report, outputs->lcov, report_write_lcov, &error) < 0 ||
                  save(report, outputs->html, report_write_html, &error) < 0;

    if (!failed)
        print(report, outputs);
    report_free(report);
    return failed ? say_error(&error) : EXIT_CLEAN;
}

int command_report(char **argv)
{
    struct outputs outputs = {.top = 5};
    struct report_options options = {0};
    struct target_flags flags;
    const struct flag table[] = {
        {"--json", NULL, "print JSON instead of the summary", .is_set = &outputs.json},
        {"--lcov", "FILE", "write a tracefile for genhtml", .text = &outputs.lcov},
        {"--html", "FILE", "write one self-contained page", .text = &outputs.html},
        {"--compare", NULL, "set two folders side by side", .is_set = &outputs.compare},
        {"--top", "N", "how many of each list to print (default 5)", .number = &outputs.top,
         .least = 1, .most = UINT32_MAX},
        {"--patch", "CHANGE", "show the status of its lines (default: what the campaign aimed at)",
         .text = &options.patch},
        {"--repo", "DIR", "the repository (default: the one around the campaign's working folder)",
         .text = &options.repository},
        {0},
    };
    const struct syntax syntax = {
        "report",
        "DIR... [OPTION]... [-- PROGRAM [ARG]...]",
        "Replays campaigns, and shows their exact coverage and what blocks them. Several are\n"
        "merged. Each runs with its own program and limits, unless others are given here.\n"
        "With a program, DIR may be any folder of inputs.",
        {table, flags.table},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
        .takes_program = true,
        .program_is_optional = true,
    };

    target_flags_init(&flags);
    flags.options.timeout_ms = flags.options.memory_mb = AS_RECORDED;

    struct parsed parsed = flags_parse(&syntax, argv);

    if (outputs.compare && parsed.operands.count != 2)
        flags_refuse(&syntax, "--compare takes two folders, not %u", parsed.operands.count);
    options.folders = parsed.operands;
    options.target = target_flags_finish(&flags, parsed.program);

    int status = report_on(&options, &outputs);

    array_free(&parsed.operands);
    array_free(&options.target.modules);
    return status;
}
