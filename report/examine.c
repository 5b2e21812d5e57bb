/* Watches the blockers' comparisons while the inputs, and changed copies of some, run again. */
#include "report/frontier.h"

#include <stdlib.h>

#include "common/base/hash.h"
#include "fuzzer/exec/observations.h"
#include "graph/join.h"

enum {
    VARIATIONS_PER_INPUT = 128,
    VARIATION_LIMIT = 4096,
};

#define VARIATION_TIME_LIMIT (100 * MILLISECOND)
#define VARYING_TIME (3 * SECOND)

/* A hook of the target that some blockers share, as the ways of a switch do. */
struct watch {
    index_array blockers;
    uint32_t last_run, runs;
    uint64_t operands, first_operands; /* hashes of all that it saw in a run */
};

struct examination {
    struct frontier *frontier;
    struct executor *executor;
    uint32_t *watch_of; /* by the target's hook, or NONE */
    uint32_t hook_count;
    ARRAY(struct watch) watches;
    index_array touched; /* watches, in this run */
    uint32_t run;
    struct owned_case input;
    struct buffer variation;
    struct cmplog log;
};

static void plan_watches(struct examination *examination, const struct contribution *contribution)
{
    const struct frontier *frontier = examination->frontier;
    const struct map *whole = &frontier->coverage->program->map;
    const struct map *map = &contribution->target->program.map;
    struct table by_hook = {0};

    for (uint32_t i = 0; i < frontier->comparisons.count; i++) {
        uint32_t hook = frontier->comparisons.items[i].hook;

        if (hook == NONE)
            continue;

        uint32_t watch = table_get(&by_hook, hook);

        if (watch >= examination->watches.count) {
            table_put(&by_hook, hook, watch = examination->watches.count);
            array_push(&examination->watches, {0});
        }
        array_push(&examination->watches.items[watch].blockers, i);
    }
    examination->hook_count = map->hooks.count;
    examination->watch_of = memory_zeroed(map->hooks.count, sizeof *examination->watch_of);
    for (uint32_t i = 0; i < map->hooks.count; i++)
        examination->watch_of[i] = table_get(
            &by_hook, contribution->blocks ? join_hook(whole, map, contribution->blocks, i) : i);
    table_free(&by_hook);
}

static bool arm_site(const void *context, const struct site *site, struct arm *arm)
{
    const struct examination *examination = context;

    arm->action = ARM_LOG;
    arm->id = site->index;
    return site->is_hook && site->index < examination->hook_count &&
           examination->watch_of[site->index] != NONE;
}

/* Returns the blockers that care, which are none for a hook that a target made up. */
static struct indexes note_operands(struct examination *examination, uint32_t hook, uint64_t hash)
{
    uint32_t index = hook < examination->hook_count ? examination->watch_of[hook] : NONE;

    if (index == NONE)
        return (struct indexes){0};

    struct watch *watch = &examination->watches.items[index];

    if (watch->last_run != examination->run) {
        array_push(&examination->touched, index);
        watch->last_run = examination->run;
        watch->operands = 0;
    }
    watch->operands += hash;
    return (struct indexes){watch->blockers.items, watch->blockers.count};
}

static void read_numbers(struct examination *examination, const struct cmplog *log, uint32_t input)
{
    struct frontier *frontier = examination->frontier;

    for (uint32_t i = 0; i < log->numbers.count; i++) {
        struct logged_numbers entry = log->numbers.items[i];
        struct indexes blockers =
            note_operands(examination, entry.hook,
                          hash_combine(hash_combine(0, entry.values[0]), entry.values[1]));

        for (uint32_t j = 0; j < blockers.count && input != NONE; j++)
            observed_add_numbers(&frontier->comparisons.items[blockers.items[j]],
                                 &frontier->coverage->program->map,
                                 &frontier->blockers.items[blockers.items[j]], entry.values, input);
    }
}

static uint64_t hash_side(const struct logged_bytes *entry, size_t side)
{
    return hash_bytes(entry->bytes[side], entry->sizes[side]);
}

static void read_bytes(struct examination *examination, const struct cmplog *log, uint32_t input)
{
    for (uint32_t i = 0; i < log->bytes.count; i++) {
        struct logged_bytes entry = log->bytes.items[i];
        struct indexes blockers = note_operands(
            examination, entry.hook, hash_combine(hash_side(&entry, 0), hash_side(&entry, 1)));

        for (uint32_t j = 0; j < blockers.count && input != NONE; j++)
            observed_add_bytes(&examination->frontier->comparisons.items[blockers.items[j]], &entry,
                               input);
    }
}

/* `input` is NONE for a variation, which can show that operands vary but is nobody's closest input.
 */
static void read_log(struct examination *examination, uint32_t input)
{
    struct cmplog *log = &examination->log;

    executor_cmplog(examination->executor, log);
    examination->run++;
    examination->touched.count = 0;
    read_numbers(examination, log, input);
    read_bytes(examination, log, input);
    array_each(index, &examination->touched) {
        struct watch *watch = &examination->watches.items[*index];

        if (!watch->runs++)
            watch->first_operands = watch->operands;
        array_each(blocker, &watch->blockers) {
            struct observed_comparison *observed =
                &examination->frontier->comparisons.items[*blocker];

            observed->runs++;
            observed->varies |= watch->operands != watch->first_operands;
        }
    }
}

static int replay_inputs(struct examination *examination, struct range inputs, struct error *error)
{
    range_each(i, inputs) {
        const struct covered_input *input = &examination->frontier->coverage->inputs.items[i];
        struct run run;

        if (input->outcome >= OUTCOME_TIMEOUT)
            continue;
        if (coverage_run_input(examination->frontier->coverage, i, examination->executor,
                               &examination->input, NULL, &run, error) < 0)
            return -1;
        if (!run.is_void)
            read_log(examination, i);
    }
    return 0;
}

/* Inverts one of `count` equal parts of the input, or for the last variation lengthens it. */
static void make_variation(struct buffer *variation, struct bytes input, size_t part, size_t count)
{
    buffer_assign(variation, input);
    if (part == count)
        buffer_append_text(variation, "extra");
    else
        for (size_t i = input.size * part / count; i < input.size * (part + 1) / count; i++)
            variation->data[i] ^= UINT8_MAX;
}

static int vary_input(struct examination *examination, uint32_t input, uint64_t deadline,
                      struct error *error)
{
    struct frontier *frontier = examination->frontier;
    struct run run;

    if (coverage_run_input(frontier->coverage, input, examination->executor, &examination->input,
                           NULL, &run, error) < 0)
        return -1;

    struct request request = {COMMAND_RUN, .time_limit = VARIATION_TIME_LIMIT + 2 * run.duration};
    size_t count = MIN(examination->input.input.size, VARIATIONS_PER_INPUT);

    for (size_t part = 0; part <= count; part++) {
        if (clock_now() > deadline)
            return 0;
        make_variation(&examination->variation, buffer_bytes(&examination->input.input), part,
                       count);
        request.test =
            (struct test_case){buffer_bytes(&examination->variation), &examination->input.extras};
        if (executor_run(examination->executor, &request, &run, error) < 0)
            return -1;
        if (!run.is_void)
            read_log(examination, NONE);
    }
    array_each(observed, &frontier->comparisons) {
        if (observed->input != input)
            continue;
        observed->was_varied = true;
    }
    return 0;
}

/* A corpus keeps no input for merely changing a value, so a constant one proves little. */
static int vary_constants(struct examination *examination, struct range inputs, struct error *error)
{
    uint32_t last_run = examination->run + VARIATION_LIMIT;
    uint64_t deadline = clock_now() + VARYING_TIME;

    array_each(observed, &examination->frontier->comparisons)
        if (!observed->varies && !observed->was_varied &&
            observed->input - inputs.first < inputs.count && examination->run < last_run &&
            clock_now() < deadline && vary_input(examination, observed->input, deadline, error) < 0)
            return -1;
    return 0;
}

int frontier_examine(struct frontier *frontier, const struct contribution *contribution,
                     struct error *error)
{
    struct examination examination = {.frontier = frontier};
    bool failed = false;

    plan_watches(&examination, contribution);
    if (examination.watches.count) {
        examination.executor =
            executor_create(contribution->target,
                            (struct executor_plan){.arming = {arm_site, &examination}}, error);
        failed = !examination.executor ||
                 replay_inputs(&examination, contribution->inputs, error) < 0 ||
                 vary_constants(&examination, contribution->inputs, error) < 0;
    }
    executor_free(examination.executor);
    array_each(watch, &examination.watches)
        array_free(&watch->blockers);
    array_free(&examination.watches);
    array_free(&examination.touched);
    free(examination.watch_of);
    case_free(&examination.input);
    cmplog_free(&examination.log);
    buffer_free(&examination.variation);
    return failed ? -1 : 0;
}
