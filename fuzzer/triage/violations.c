#include "fuzzer/triage/violations.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/probing.h"

enum {
    HINT_LIMIT = 20
};

struct hint {
    uint32_t violators, support;
    uint32_t invariant;
};

struct executor *violations_create(struct target *target, struct error *error)
{
    struct executor *executor = executor_create(target, (struct executor_plan){0}, error);

    if (executor)
        probing_select(executor, PROBING_VIOLATIONS);
    return executor;
}

int violations_run(struct executor *executor, const struct target *target, struct test_case test,
                   struct run *run, index_array *violated, struct error *error)
{
    const struct invariants *checks = &target->program.probes.checks;

    violated->count = 0;
    if (executor_run(executor,
                     &(struct request){.command = COMMAND_RUN, .test = test, .fresh = true}, run,
                     error) < 0)
        return -1;
    for (uint32_t cursor = 0, block;
         !run->is_void && (block = probing_next_report(executor, checks, &cursor)) != NONE;) {
        struct block_report report = probing_report(executor, block);
        /* The miner sees nothing of a block that exit() or longjmp() cuts short. */
        uint64_t set = run_failed(run) ? report.failed : report.violated;
        struct range invariants = checks->blocks.items[block].invariants;

        range_each(i, invariants)
            if (set & report.failed & UINT64_C(1) << (i - invariants.first))
                array_push(violated, i);
    }
    return 0;
}

void invariant_append_line(const struct invariants *set, const struct invariant *invariant,
                           struct buffer *out)
{
    char *here = path_absolute(".");
    const char *file = invariant_file(set, invariant), *below = path_below(file, here);
    uint32_t inputs = invariant_inputs(set, invariant);
    struct buffer line = {0};

    buffer_printf(&line, "%s:%u: ", below ? below : file, invariant->line);
    invariant_describe(set, invariant, &line);
    buffer_printf(&line, " (%u input%s)", inputs, inputs == 1 ? "" : "s");
    text_append_printable(out, buffer_bytes(&line));
    buffer_free(&line);
    free(here);
}

static int compare_hints(const void *left_hint, const void *right_hint)
{
    const struct hint *left = left_hint, *right = right_hint;

    if (left->violators != right->violators)
        return ORDER(left->violators, right->violators);
    if (left->support != right->support)
        return ORDER(right->support, left->support);
    return ORDER(left->invariant, right->invariant);
}

static void append_hint(const struct invariants *checks, const struct hint *hint,
                        struct buffer *report)
{
    buffer_append_text(report, "    ");
    invariant_append_line(checks, &checks->all.items[hint->invariant], report);
    if (hint->violators == NONE)
        buffer_append_text(report, ", often violated");
    else if (hint->violators)
        buffer_printf(report, ", also violated by %u in the corpus", hint->violators);
    buffer_append_byte(report, '\n');
}

static void append_hints(const struct invariants *checks, const index_array *violators,
                         const index_array *violated, struct buffer *report)
{
    ARRAY(struct hint) hints = {0};

    array_each(i, violated)
        array_push(&hints, {*i < violators->count ? violators->items[*i] : 0,
                            invariant_inputs(checks, &checks->all.items[*i]), *i});
    array_sort(&hints, compare_hints);
    buffer_append_text(report, hints.count
                                   ? "\nLikely invariants that this input violates, rarest first:\n"
                                   : "\nThis input violates no likely invariant.\n");
    for (uint32_t i = 0; i < hints.count && i < HINT_LIMIT; i++)
        append_hint(checks, &hints.items[i], report);
    if (hints.count > HINT_LIMIT)
        buffer_printf(report, "    and %u more, which gimlet invariants check lists\n",
                      hints.count - HINT_LIMIT);
    array_free(&hints);
}

int violations_append_hints(struct target *target, const index_array *violators,
                            struct test_case test, struct buffer *report, struct error *error)
{
    const struct invariants *checks = &target->program.probes.checks;
    index_array violated = {0};
    struct run run;

    if (!checks->all.count)
        return 0;

    struct executor *executor = violations_create(target, error);
    int status = executor ? violations_run(executor, target, test, &run, &violated, error) : -1;

    if (status == 0 && !run.is_void)
        append_hints(checks, violators, &violated, report);
    executor_free(executor);
    array_free(&violated);
    return status;
}
