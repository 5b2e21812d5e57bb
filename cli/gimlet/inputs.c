/* The commands that run inputs which the user already has: replay, minimize and merge. */
#include "cli/gimlet/inputs.h"

#include <stdlib.h>
#include <string.h>

#include "cli/gimlet/commands.h"
#include "cli/gimlet/fuzz_flags.h"
#include "cli/say.h"
#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/store/merge.h"
#include "fuzzer/triage/minimize.h"
#include "fuzzer/triage/replay.h"
#include "fuzzer/triage/violations.h"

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

enum outcome fault_outcome(const struct fault *fault)
{
    return strcmp(fault->kind, HUGE_ALLOCATION) == 0 ? OUTCOME_MEMORY : fault->outcome;
}

struct listing {
    struct replayer replayer;
    FILE *out;
    enum outcome worst;
};

static int replay_file(void *context, const char *path, struct test_case test, struct error *error)
{
    struct listing *listing = context;
    struct replayer *replayer = &listing->replayer;
    struct buffer text = {0};
    int failed = replay(replayer, test, error);

    text_append_printable(&text, text_bytes(path));
    buffer_append_text(&text, failed ? ": " : ": ok\n");
    if (failed > 0) {
        array_each(fault, &replayer->faults) {
            buffer_append_text(&text, fault == replayer->faults.items ? "" : "\nAlso: ");
            fault_report(fault, NULL, &text);
        }
        if (listing->worst == OUTCOME_DONE)
            listing->worst = fault_outcome(&replayer->fault);
        failed = violations_append_hints(replayer->target, &(index_array){0}, test, &text, error);
    }
    if (failed == 0)
        fputs(buffer_text(&text), listing->out);
    buffer_free(&text);
    return failed;
}

int replay_paths(const struct target_options *options, const string_array *paths, FILE *out,
                 enum outcome *worst, struct error *error)
{
    struct listing listing = {.out = out};
    struct replay_loop loop = {replay_file, &listing, .notices = &options->notices};
    bool failed = open_replayer(&listing.replayer, options, error) < 0 ||
                  input_paths_replay(paths, &loop, error) < 0;

    *worst = listing.worst;
    close_replayer(&listing.replayer);
    return failed ? -1 : 0;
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
                         struct owned_case *test, struct error *error)
{
    int failed =
        case_read(from, 0, test, error) < 0 ? -1 : replay(replayer, case_view(test), error);
    const struct minimizer budget = {.deadline = clock_now() + time, .tests_left = UINT64_MAX};
    size_t before = test->input.size;
    char kind[sizeof replayer->fault.kind];

    memcpy(kind, replayer->fault.kind, sizeof kind);

    if (failed == 0)
        return error_set(error, "%s does not fail, so there is nothing to keep while shrinking it",
                         from);
    if (failed < 0 ||
        minimize_case(replay_question(replayer), replayer->fault.variant, test, budget, error) <
            0 ||
        case_write(to, NULL, case_view(test), error) < 0)
        return -1;
    say("%s: %zu bytes, down from %zu, with the same %s", to, test->input.size, before, kind);
    return 0;
}

int minimize_path(const struct target_options *options, const char *from, const char *to,
                  uint64_t time, struct error *error)
{
    struct replayer replayer;
    struct owned_case input = {0};
    bool failed = open_replayer(&replayer, options, error) < 0 ||
                  minimize_file(&replayer, from, to, time, &input, error) < 0;

    close_replayer(&replayer);
    case_free(&input);
    return failed ? -1 : 0;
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
    struct error error;

    if (!output)
        flags_refuse(&syntax, "-o is missing: name a file for the result");

    bool failed = minimize_path(&options, parsed.operands.items[0], output, time, &error) < 0;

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
