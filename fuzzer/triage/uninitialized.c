#include "fuzzer/triage/uninitialized.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/checking.h"
#include "fuzzer/triage/fills.h"
#include "fuzzer/triage/own_stack.h"

/* Stands for an event where a run has crashed instead. No counter has this slot. */
#define CRASH_EVENT (OUTPUT_EVENT - 1)

enum {
    /* A branch that goes by chance passes all of them once in 65,536 times. */
    REPETITIONS = 16,
    /* Of one test case. A loop may make the same use of a thousand blocks. */
    USES_FOLLOWED = 12,
};

struct comparison {
    struct replayer *replayer;
    struct test_case test;
    struct error *error;
    struct run run;
    index_array trace;  /* with zeros */
    struct fill fill;   /* the one that is compared with that */
    uint32_t position;  /* of the first event that differs */
    uint32_t events[2]; /* at that position, with zeros and with the fill */
    uint32_t block_count;
    struct table uses; /* by their event with zeros */
    uint32_t uses_followed;
    fault_array faults;
};

static bool is_out_of_time(const struct comparison *comparison)
{
    return comparison->replayer->deadline && clock_now() > comparison->replayer->deadline;
}

static int run_with(struct comparison *comparison, struct fill fill)
{
    struct request request = {COMMAND_RUN, comparison->test, .fresh = true, .fill = fill};

    request.time_limit = HANG_FACTOR * target_time_limit(comparison->replayer->target);
    return executor_run(comparison->replayer->fill_tracer, &request, &comparison->run,
                        comparison->error);
}

/* NONE past the end of the last run's trace. */
static uint32_t event_at(const struct comparison *comparison, uint32_t position)
{
    struct indexes events = executor_events(comparison->replayer->fill_tracer);

    if (comparison->run.is_void)
        return NONE;
    if (position < events.count)
        return events.items[position];
    return position == events.count && position < EVENT_LIMIT &&
                   comparison->run.outcome == OUTCOME_CRASH
               ? CRASH_EVENT
               : NONE;
}

/* How many of the last run's events are those of the run with zeros. */
static uint32_t common_length(const struct comparison *comparison)
{
    uint32_t length = 0;

    while (length < comparison->trace.count &&
           comparison->trace.items[length] == event_at(comparison, length))
        length++;
    return length;
}

/* Returns 1 if a run with the fill parts from the one with zeros. */
static int find_difference(struct comparison *comparison)
{
    if (run_with(comparison, comparison->fill) < 0)
        return -1;

    uint32_t position = common_length(comparison);
    uint32_t first = position < comparison->trace.count ? comparison->trace.items[position] : NONE;
    uint32_t second = event_at(comparison, position);

    comparison->position = position;
    comparison->events[0] = first;
    comparison->events[1] = second;
    comparison->block_count =
        executor_check_results(comparison->replayer->fill_tracer)->block_count;
    /* A trace that merely ends was cut short by a limit, unless the other run crashed there. */
    return (first != NONE && second != NONE) || first == CRASH_EVENT || second == CRASH_EVENT;
}

/* Runs up to the difference, with the fill in no block after `last`. */
static int run_split(struct comparison *comparison, uint32_t last, uint32_t origin)
{
    struct fill fill = comparison->fill;

    fill.last = MIN(fill.last, last);
    fill.origin = origin;
    fill.last_event = comparison->position + 1;
    return run_with(comparison, fill);
}

static bool went_like(const struct comparison *comparison, int side)
{
    return common_length(comparison) >= comparison->position &&
           event_at(comparison, comparison->position) == comparison->events[side];
}

/* The sides follow the Thue-Morse sequence, which nothing that repeats can keep step with. */
static int follows_the_fill(struct comparison *comparison)
{
    for (unsigned i = 0; i < REPETITIONS; i++) {
        int side = __builtin_parity(i);

        if (is_out_of_time(comparison))
            return 0;
        if (run_split(comparison, side ? UINT32_MAX : 0, 0) < 0)
            return -1;
        if (!went_like(comparison, side))
            return 0;
    }
    return 1;
}

static int find_origin(struct comparison *comparison, uint32_t *origin)
{
    uint32_t low = comparison->fill.first - 1;
    uint32_t high = MAX(low + 1, MIN(comparison->fill.last, comparison->block_count));

    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;

        if (run_split(comparison, middle, 0) < 0)
            return -1;
        *(went_like(comparison, 0) ? &low : &high) = middle;
    }
    *origin = high;
    return 0;
}

/* The block whose condition or switch leads to a counter, or NULL. */
static const struct map_block *branch_before(const struct program *program, uint32_t slot)
{
    uint32_t block = program_block_of(program, slot);
    struct indexes before =
        block == NONE ? (struct indexes){0} : lists_get(&program->links.predecessors, block);

    return before.count == 1 ? &program->map.blocks.items[before.items[0]] : NULL;
}

/* A counter has no line of its own, so the innermost frame comes from the map. */
static void start_at_branch(frame_array *stack, const struct map *map,
                            const struct map_block *branch)
{
    struct frame top = stack->count ? stack->items[0] : (struct frame){.object = ""};
    frame_array mended = {0};
    uint32_t first_caller = 0;

    top.function = map_text(map, map->functions.items[branch->function].name);
    top.file = map_text(map, branch->exit_place.file);
    top.line = branch->exit_place.line;
    top.own = branch->function;
    top.in_program = true;
    array_push(&mended, top);
    for (uint32_t i = 0; i < stack->count && stack->items[i].address == top.address; i++)
        if (stack->items[i].own == top.own)
            first_caller = i + 1;
    for (uint32_t i = first_caller; i < stack->count; i++)
        array_push(&mended, stack->items[i]);
    array_free(stack);
    *stack = mended;
}

/* Sets the fault's stack from the last run, and returns what used the value. */
static const char *locate_use(struct comparison *comparison, uint32_t event, struct fault *fault)
{
    struct replayer *replayer = comparison->replayer;
    const struct program *program = &replayer->target->program;
    const struct map_block *branch = branch_before(program, event);

    comparison->run.outcome = OUTCOME_CRASH;
    comparison->run.output = (struct bytes){0};
    fault_examine(fault, replayer->examiner, replayer->fill_tracer, &comparison->run);
    if (event == CRASH_EVENT)
        return "An address or a size";
    own_stack_resolve(replayer->examiner, replayer->fill_tracer,
                      &executor_check_results(replayer->fill_tracer)->last_event, &fault->stack);
    if (branch && branch->exit_place.line)
        start_at_branch(&fault->stack, &program->map, branch);
    return event & OUTPUT_EVENT ? "The output" : branch ? "A branch" : "A call";
}

static void describe_origin(struct replayer *replayer, struct buffer *out)
{
    const struct check_results *results = executor_check_results(replayer->fill_tracer);
    frame_array stack = {0};

    own_stack_resolve(replayer->examiner, replayer->fill_tracer, &results->origin, &stack);
    if (results->origin_local[0]) {
        buffer_printf(out, "%.*s", LOCAL_TEXT_SIZE, results->origin_local);
    } else if (stack.count) {
        buffer_append_text(out, "memory allocated in ");
        frame_describe(stack.items, out);
    } else {
        buffer_append_text(out, "the heap");
    }
    buffer_append_text(out, "\n");
    own_stack_describe(&stack, out);
    array_free(&stack);
}

static int describe(struct comparison *comparison, uint32_t origin)
{
    struct replayer *replayer = comparison->replayer;
    struct fault fault = {0};
    int side = comparison->events[1] == CRASH_EVENT;

    if (run_split(comparison, side ? UINT32_MAX : 0, origin) < 0)
        return -1;

    const char *user = locate_use(comparison, comparison->events[side], &fault);

    snprintf(fault.kind, sizeof fault.kind, "uninitialised-value");
    fault.category = FAULT_UNINITIALIZED;
    examiner_identify(replayer->examiner, &fault);
    buffer_printf(&fault.cause, "%s depends on an uninitialised value from ", user);
    describe_origin(replayer, &fault.cause);
    array_push(&comparison->faults, fault);
    return 0;
}

/* Returns 1 if the fill shows a use, new or not, and sets the block behind it. */
static int follow_use(struct comparison *comparison, uint32_t *origin)
{
    int found = find_difference(comparison);
    uint64_t use = (uint64_t)comparison->events[0] << 1 | (comparison->events[1] == CRASH_EVENT);
    bool is_new = table_get(&comparison->uses, use) == NONE;

    if (found > 0 && is_new)
        found = follows_the_fill(comparison);
    if (found <= 0)
        return found;
    table_add(&comparison->uses, use);
    comparison->uses_followed++;
    return find_origin(comparison, origin) < 0 || (is_new && describe(comparison, *origin) < 0) ? -1
                                                                                                : 1;
}

static int try_fill(struct comparison *comparison, uint64_t word)
{
    ARRAY(struct fill) fills = {0};
    int found = 0;

    array_push(&fills, {.is_on = true, .word = word, .first = 1, .last = UINT32_MAX});
    for (uint32_t i = 0; i < fills.count && found >= 0 && comparison->uses_followed < USES_FOLLOWED;
         i++) {
        struct fill before = fills.items[i], after = before;
        uint32_t origin;

        comparison->fill = before;
        if (before.first > before.last || is_out_of_time(comparison) ||
            (found = follow_use(comparison, &origin)) <= 0)
            continue;
        before.last = origin - 1;
        after.first = origin + 1;
        array_push(&fills, before);
        array_push(&fills, after);
    }
    array_free(&fills);
    return MIN(found, 0);
}

static int compare_fills(struct comparison *comparison)
{
    static const uint64_t usual[] = {USUAL_FILLS};
    fill_array wanted = {0};
    int status = run_with(comparison, fill_all(0));

    for (uint32_t event;
         status == 0 && (event = event_at(comparison, comparison->trace.count)) != NONE;)
        array_push(&comparison->trace, event);
    for (size_t i = 0; i < COUNT_OF(usual) && status == 0; i++)
        status = try_fill(comparison, usual[i]);
    if (status == 0)
        status = fills_suggest(comparison->replayer, comparison->test, &wanted, comparison->error);
    array_each(word, &wanted)
        status = status < 0 ? -1 : try_fill(comparison, *word);
    array_free(&wanted);
    return status;
}

int uninitialized_find(struct replayer *replayer, struct test_case test, struct error *error)
{
    struct comparison comparison = {replayer, test, .error = error};

    if (replayer->target->trace != TRACE_PLUGIN)
        return 0;

    int status = fills_tracer(replayer, error) ? compare_fills(&comparison) : -1;

    array_free(&comparison.trace);
    table_free(&comparison.uses);
    if (!comparison.faults.count)
        return status;
    if (replayer->run.outcome == OUTCOME_CRASH) {
        array_each(fault, &replayer->faults)
            array_push(&comparison.faults, *fault);
        replayer->faults.count = 0;
    }
    faults_free(&replayer->faults);
    replayer->faults = comparison.faults;
    replayer->fault = replayer->faults.items[0];
    return status < 0 ? -1 : 1;
}
