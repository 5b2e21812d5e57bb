/* The commands that run inputs which the user already has: replay, minimize and merge. */
#include "cli/gimlet/inputs.h"

#include <stdlib.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/say.h"
#include "common/file.h"
#include "common/text.h"
#include "fuzzer/findings/minimize.h"
#include "fuzzer/findings/replay.h"
#include "fuzzer/findings/witness.h"
#include "fuzzer/merge.h"
#include "fuzzer/seeds.h"

static int open_replayer(struct replayer *replayer, const struct target_options *options,
                         struct error *error)
{
    struct target *target = target_open(options, error);

    *replayer = (struct replayer){0};
    return target ? replayer_open(replayer, target, error) : -1;
}

static void close_replayer(struct replayer *replayer)
{
    struct target *target = replayer->target;

    replayer_close(replayer);
    target_close(target);
}

static int replay_file(struct replayer *replayer, const char *path, FILE *out, struct error *error)
{
    struct buffer input = {0}, text = {0};
    int failed = file_read(path, INPUT_LIMIT, &input, error) < 0
                     ? -1
                     : replay(replayer, buffer_bytes(&input), error);

    text_append_printable(&text, text_bytes(path));
    buffer_append_text(&text, failed ? ": " : ": ok\n");
    if (failed > 0)
        fault_report(&replayer->fault, &text);
    if (failed > 0 &&
        witness_append_hints(replayer->target, NULL, buffer_bytes(&input), &text, error) < 0)
        failed = -1;
    if (failed >= 0)
        fputs(buffer_text(&text), out);
    buffer_free(&input);
    buffer_free(&text);
    return failed;
}

int replay_paths(const struct target_options *options, const string_array *paths, FILE *out,
                 enum outcome *worst, struct error *error)
{
    struct replayer replayer;
    struct seeds seeds = {0};
    int status = open_replayer(&replayer, options, error);

    *worst = OUTCOME_DONE;
    array_each(path, paths)
        status = status < 0 ? status : seeds_add(&seeds, *path, error);
    if (status == 0 && !seeds.files.count)
        status = error_set(error, "there is no input file in %s", paths->items[0]);
    for (uint32_t i = 0; i < seeds.files.count && status >= 0; i++) {
        status = replay_file(&replayer, seeds.files.items[i].path, out, error);
        if (status > 0 && *worst == OUTCOME_DONE)
            *worst = replayer.fault.outcome;
    }
    seeds_free(&seeds);
    close_replayer(&replayer);
    return MIN(status, 0);
}

int command_replay(char **argv)
{
    struct target_flags flags;
    const struct syntax syntax = {
        "replay",
        "INPUT... [OPTION]... -- PROGRAM [ARG]...",
        "Runs each file, or each file in a folder, in a fresh process. Exits 1 if any fails.",
        {flags.table},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
        .takes_program = true,
    };

    target_flags_init(&flags);

    struct parsed parsed = flags_parse(&syntax, argv);
    struct target_options options = target_flags_finish(&flags, parsed.program);
    struct error error;
    enum outcome worst;
    int status = replay_paths(&options, &parsed.operands, stdout, &worst, &error);

    array_free(&parsed.operands);
    return status < 0 ? say_error(&error) : worst != OUTCOME_DONE ? EXIT_FINDING : EXIT_CLEAN;
}

static int minimize_file(struct replayer *replayer, const char *from, const char *to, uint64_t time,
                         struct buffer *input, struct error *error)
{
    int failed = file_read(from, INPUT_LIMIT, input, error) < 0
                     ? -1
                     : replay(replayer, buffer_bytes(input), error);
    size_t before = input->size;

    if (failed == 0)
        return error_set(error, "%s does not fail, so there is nothing to keep while shrinking it",
                         from);
    if (failed < 0 ||
        minimize_failure(replayer->executor, replayer->examiner, input, time, error) < 0 ||
        file_replace(to, NULL, buffer_bytes(input), error) < 0)
        return -1;
    say("%s: %zu bytes, down from %zu, with the same %s", to, input->size, before,
        replayer->fault.kind);
    return 0;
}

int command_minimize(char **argv)
{
    const char *output = NULL;
    uint64_t time = 60 * SECOND;
    struct target_flags flags;
    const struct flag table[] = {
        {"-o", "FILE", "where to write the result", .text = &output},
        {"--time", "SECONDS", "stop after this long (default 60)", .duration = &time},
        {0},
    };
    const struct syntax syntax = {
        "minimize",
        "INPUT -o FILE [OPTION]... -- PROGRAM [ARG]...",
        "Removes from a failing input all that it can without changing the bug.",
        {table, flags.table},
        .least_operands = 1,
        .most_operands = 1,
        .takes_program = true,
    };

    target_flags_init(&flags);

    struct parsed parsed = flags_parse(&syntax, argv);
    struct target_options options = target_flags_finish(&flags, parsed.program);
    struct replayer replayer;
    struct buffer input = {0};
    struct error error;

    if (!output)
        flags_refuse(&syntax, "-o is missing: name a file for the result");

    bool failed =
        open_replayer(&replayer, &options, &error) < 0 ||
        minimize_file(&replayer, parsed.operands.items[0], output, time, &input, &error) < 0;

    close_replayer(&replayer);
    buffer_free(&input);
    array_free(&parsed.operands);
    return failed ? say_error(&error) : EXIT_CLEAN;
}

int merge_folders(const struct target_options *options, const char *destination,
                  const string_array *sources, uint32_t *failed, struct error *error)
{
    struct target *target = target_open(options, error);
    struct merge_summary summary = {0};
    int status = target ? merge_corpora(target, destination, sources, &summary, error) : -1;

    target_close(target);
    *failed = summary.failed;
    if (status == 0)
        say("added %u of %u inputs to %s, which now covers %u edges", summary.added,
            summary.offered, destination, summary.edges);
    return status;
}

int command_merge(char **argv)
{
    const char *output = NULL;
    struct target_flags flags;
    const struct flag table[] = {
        {"-o", "DIR", "the corpus to add to; a new folder gives a minimised copy", .text = &output},
        {0},
    };
    const struct syntax syntax = {
        "merge",
        "CORPUS_DIR... -o DIR [OPTION]... -- PROGRAM [ARG]...",
        "Copies the smallest inputs that add coverage. Removes nothing. Exits 1 if an input fails.",
        {table, flags.table},
        .least_operands = 1,
        .most_operands = UINT32_MAX,
        .takes_program = true,
    };

    target_flags_init(&flags);

    struct parsed parsed = flags_parse(&syntax, argv);
    struct target_options options = target_flags_finish(&flags, parsed.program);
    struct error error;
    uint32_t failed;

    if (!output)
        flags_refuse(&syntax, "-o is missing: name a folder for the result");

    int status = merge_folders(&options, output, &parsed.operands, &failed, &error);

    array_free(&parsed.operands);
    return status < 0 ? say_error(&error) : failed ? EXIT_FINDING : EXIT_CLEAN;
}
