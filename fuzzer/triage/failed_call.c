#include "fuzzer/triage/failed_call.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/checking.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/triage/own_stack.h"

#define HARNESS_FUNCTION "LLVMFuzzerTestOneInput"

static const struct map_function *find_harness(const struct map *map)
{
    array_each(function, &map->functions)
        if (strcmp(map_text(map, function->symbol), HARNESS_FUNCTION) == 0)
            return function;
    return NULL;
}

/* Where its file is all that the program has, the code under test must be there too. */
static bool is_in_harness(const struct map *map, uint32_t function)
{
    const struct map_function *harness = find_harness(map);

    if (!harness || map->functions.items[function].file != harness->file)
        return false;
    array_each(other, &map->functions)
        if (other->file != harness->file && !(other->flags & FUNCTION_SYSTEM))
            return true;
    return &map->functions.items[function] == harness;
}

/* libc aborts too, when its allocator or a check of a buffer finds damage. */
static bool is_deliberate(const struct fault *fault)
{
    static const char *const checkers[] = {"free", "alloc", "_chk", "fortify"};

    if (fault->outcome == OUTCOME_EXIT || strcmp(fault->kind, "ILL") == 0 ||
        strcmp(fault->kind, "TRAP") == 0)
        return true;
    if (strcmp(fault->kind, "abort") != 0)
        return false;
    for (uint32_t i = 0; i < fault->stack.count && fault->stack.items[i].own == NONE; i++)
        for (size_t j = 0; j < COUNT_OF(checkers); j++)
            if (strstr(fault->stack.items[i].function, checkers[j]) &&
                !strstr(fault->stack.items[i].function, "throw"))
                return false;
    return true;
}

static bool is_bug(const struct target *target, const struct fault *fault)
{
    /* What a run goes on from is mostly there without the failure too, and a program that is about
       to exit need free nothing. */
    if (fault->is_recovered || is_deliberate(fault) ||
        (fault->outcome == OUTCOME_LEAK && target->handshake.style == STYLE_FORK))
        return false;
    return fault->site == NONE ||
           !is_in_harness(&target->program.map, fault->stack.items[fault->site].own);
}

static void add_cause(struct fault *fault, const struct check_results *results,
                      const frame_array *callers)
{
    fault->category = FAULT_INJECTED;
    buffer_printf(&fault->cause, "Gimlet made %.*s() fail", (int)sizeof results->failed_function,
                  results->failed_function);
    if (callers->count) {
        buffer_append_text(&fault->cause, " in ");
        frame_describe(callers->items, &fault->cause);
    }
    buffer_append_text(&fault->cause, "\n");
    own_stack_describe(callers, &fault->cause);
}

void failed_call_judge(struct replayer *replayer, const struct executor *executor)
{
    const struct check_results *results = executor_check_results(executor);
    uint32_t kept = 0;

    replayer->failed_call.count = 0;
    replayer->was_injected = !replayer->run.is_void && results->failed_function[0];
    if (!replayer->was_injected)
        return;
    own_stack_resolve(replayer->examiner, executor, &results->failed_call, &replayer->failed_call);
    array_each(fault, &replayer->faults) {
        if (is_bug(replayer->target, fault)) {
            add_cause(fault, results, &replayer->failed_call);
            replayer->faults.items[kept++] = *fault;
        } else {
            fault_free(fault);
        }
    }
    replayer->faults.count = kept;
}

static int run_without_injection(struct replayer *replayer, struct test_case test,
                                 struct error *error)
{
    struct extras extras = *test.extras;
    struct request request = {
        COMMAND_RUN, {test.input, &extras}, .fresh = true, .lists_calls = true};

    extras.injection = (struct injection){0};
    return executor_run(replayer->executor, &request, &replayer->run, error);
}

int failed_call_list_alike(struct replayer *replayer, struct test_case test,
                           bool (*is_alike)(void *context, frame_array callers), void *context,
                           injection_array *injections, struct error *error)
{
    fallible_call_array calls = {0};
    frame_array callers = {0};
    struct table answers = {0}; /* by context */

    if (run_without_injection(replayer, test, error) < 0)
        return -1;
    executor_calls(replayer->executor, &calls);
    array_each(call, &calls) {
        if (call->ordinal == 0) {
            struct own_stack stack = {.depth = call->depth};

            memcpy(stack.frames, call->frames, sizeof call->frames);
            own_stack_resolve(replayer->examiner, replayer->executor, &stack, &callers);
            table_put(&answers, call->context, is_alike(context, callers));
        }
        if (table_get(&answers, call->context))
            array_push(injections, call->injection);
    }
    array_free(&calls);
    array_free(&callers);
    table_free(&answers);
    return 0;
}

/* The counters of the run without the failure, and of the one with it. */
struct counts {
    struct buffer before;
    const uint8_t *after;
};

static bool ran_more(const struct map *map, uint32_t function, uint8_t flags,
                     const struct counts *counts)
{
    range_each(index, map->functions.items[function].blocks) {
        const struct map_block *block = &map->blocks.items[index];

        if ((block->flags & flags) == flags && block->counter < counts->before.size &&
            counts->after[block->counter] > counts->before.data[block->counter])
            return true;
    }
    return false;
}

static bool has_handler(const struct map *map, const frame_array *callers,
                        const struct counts *counts)
{
    array_each(frame, callers)
        if (frame->own != NONE && !is_in_harness(map, frame->own) &&
            ran_more(map, frame->own, BLOCK_ERROR, counts))
            return true;
    return false;
}

/* The frame by which the harness entered the library, or NULL. The harness's own follows it. */
static const struct frame *library_entry(const struct map *map, const frame_array *stack)
{
    for (uint32_t i = stack->count; i-- > 1;)
        if (stack->items[i].own != NONE && is_in_harness(map, stack->items[i].own) &&
            stack->items[i - 1].own != NONE && !is_in_harness(map, stack->items[i - 1].own))
            return &stack->items[i - 1];
    return NULL;
}

/* The library reported the failure, and the harness passed it a null pointer in a later call. */
static bool harness_ignored_it(const struct replayer *replayer, const struct counts *counts)
{
    const struct map *map = &replayer->target->program.map;
    const struct frame *failed = library_entry(map, &replayer->failed_call);
    const struct frame *crashed = library_entry(map, &replayer->fault.stack);
    const char *kind = replayer->fault.kind;

    return (strcmp(kind, "SEGV") == 0 || strstr(kind, "null")) && failed && crashed &&
           failed->own != crashed->own && ran_more(map, failed->own, BLOCK_ERROR, counts) &&
           !ran_more(map, failed[1].own, 0, counts);
}

int failed_call_is_handled(struct replayer *replayer, struct test_case test, bool *has_failed,
                           struct error *error)
{
    const struct program *program = &replayer->target->program;
    struct counts counts = {.after = executor_counts(replayer->executor)};

    if (run_without_injection(replayer, test, error) < 0)
        return -1;
    buffer_append(&counts.before, counts.after, program->counter_blocks.count);

    int failed = replay(replayer, test, error);
    bool is_handled = has_handler(&program->map, &replayer->failed_call, &counts) &&
                      !(failed > 0 && harness_ignored_it(replayer, &counts));

    *has_failed = failed > 0;
    buffer_free(&counts.before);
    return failed < 0 ? -1 : is_handled;
}
