/* Watches the blockers' comparisons while the inputs, and changed copies of some, run again. */
#include "report/frontier.h"

#include <stdlib.h>

#include "common/hash.h"
#include "graph/join.h"

enum {
    PROBES_PER_INPUT = 128,
    PROBE_LIMIT = 4096,
};

#define PROBE_TIME_LIMIT (100 * MILLISECOND)
#define PROBING_TIME (3 * SECOND)

/* A hook of the target that some blockers share, as the ways of a switch do. */
struct watch {
    index_array blockers;
    uint32_t last_run, runs;
    uint64_t digest, first_digest; /* of all its operands in a run */
};

struct examination {
    struct frontier *frontier;
    struct executor *executor;
    uint32_t *watch_of; /* by the target's hook, or NONE */
    uint32_t hook_count;
    ARRAY(struct watch) watches;
    index_array touched; /* watches, in this run */
    uint32_t run;
    struct buffer input, probe;
};

static void plan_watches(struct examination *examination, const struct contribution *contribution)
{
    const struct frontier *frontier = examination->frontier;
    const struct map *whole = &frontier->coverage->program->map;
    const struct map *map = &contribution->target->program.map;
    struct table by_hook = {0};

    for (uint32_t i = 0; i < frontier->sightings.count; i++) {
        uint32_t hook = frontier->sightings.items[i].hook;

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
        watch->digest = 0;
    }
    watch->digest += hash;
    return (struct indexes){watch->blockers.items, watch->blockers.count};
}

static void read_numbers(struct examination *examination, const struct hook_log *log,
                         uint32_t input)
{
    struct frontier *frontier = examination->frontier;
    uint32_t count = word_load(&log->number_count);

    for (uint32_t i = 0; i < MIN(count, NUMBER_LOG_LIMIT); i++) {
        struct logged_numbers entry = log->numbers[i];
        struct indexes blockers =
            note_operands(examination, entry.hook,
                          hash_combine(hash_combine(0, entry.values[0]), entry.values[1]));

        for (uint32_t j = 0; j < blockers.count && input != NONE; j++)
            sighting_add_numbers(&frontier->sightings.items[blockers.items[j]],
                                 &frontier->coverage->program->map,
                                 &frontier->blockers.items[blockers.items[j]], entry.values, input);
    }
}

static uint64_t hash_side(const struct logged_bytes *entry, size_t side)
{
    return hash_bytes(entry->bytes[side], MIN((size_t)entry->sizes[side], EDIT_SIZE));
}

static void read_bytes(struct examination *examination, const struct hook_log *log, uint32_t input)
{
    uint32_t count = word_load(&log->bytes_count);

    for (uint32_t i = 0; i < MIN(count, BYTES_LOG_LIMIT); i++) {
        struct logged_bytes entry = log->bytes[i];
        struct indexes blockers = note_operands(
            examination, entry.hook, hash_combine(hash_side(&entry, 0), hash_side(&entry, 1)));

        for (uint32_t j = 0; j < blockers.count && input != NONE; j++)
            sighting_add_bytes(&examination->frontier->sightings.items[blockers.items[j]], &entry,
                               input);
    }
}

/* `input` is NONE for a probe, which can show that operands vary but is nobody's closest input. */
static void read_log(struct examination *examination, uint32_t input)
{
    const struct hook_log *log = &executor_results(examination->executor)->log;

    examination->run++;
    examination->touched.count = 0;
    read_numbers(examination, log, input);
    read_bytes(examination, log, input);
    array_each(index, &examination->touched) {
        struct watch *watch = &examination->watches.items[*index];

        if (!watch->runs++)
            watch->first_digest = watch->digest;
        array_each(blocker, &watch->blockers) {
            struct sighting *sighting = &examination->frontier->sightings.items[*blocker];

            sighting->runs++;
            sighting->varies |= watch->digest != watch->first_digest;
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
        if (coverage_run_input(input, examination->executor, &examination->input, &run, error) < 0)
            return -1;
        if (!run.is_void)
            read_log(examination, i);
    }
    return 0;
}

/* Inverts one of `count` equal parts of the input, or for the last probe lengthens it. */
static void make_probe(struct buffer *probe, struct bytes input, size_t part, size_t count)
{
    buffer_assign(probe, input);
    if (part == count)
        buffer_append_text(probe, "probe");
    else
        for (size_t i = input.size * part / count; i < input.size * (part + 1) / count; i++)
            probe->data[i] ^= UINT8_MAX;
}

static int probe_input(struct examination *examination, uint32_t input, uint64_t deadline,
                       struct error *error)
{
    struct frontier *frontier = examination->frontier;
    struct run run;

    if (coverage_run_input(&frontier->coverage->inputs.items[input], examination->executor,
                           &examination->input, &run, error) < 0)
        return -1;

    struct order order = {COMMAND_RUN, .time_limit = PROBE_TIME_LIMIT + 2 * run.duration};
    size_t count = MIN(examination->input.size, PROBES_PER_INPUT);

    for (size_t part = 0; part <= count; part++) {
        if (clock_now() > deadline)
            return 0;
        make_probe(&examination->probe, buffer_bytes(&examination->input), part, count);
        order.input = buffer_bytes(&examination->probe);
        if (executor_run(examination->executor, &order, &run, error) < 0)
            return -1;
        if (!run.is_void)
            read_log(examination, NONE);
    }
    array_each(sighting, &frontier->sightings) {
        if (sighting->input != input)
            continue;
        sighting->was_probed = true;
        sighting->was_probed_finely = count == examination->input.size;
    }
    return 0;
}

/* A corpus keeps no input for merely changing a value, so a constant one proves little. */
static int probe_constants(struct examination *examination, struct range inputs,
                           struct error *error)
{
    uint32_t last_run = examination->run + PROBE_LIMIT;
    uint64_t deadline = clock_now() + PROBING_TIME;

    array_each(sighting, &examination->frontier->sightings)
        if (!sighting->varies && !sighting->was_probed &&
            sighting->input - inputs.first < inputs.count && examination->run < last_run &&
            clock_now() < deadline &&
            probe_input(examination, sighting->input, deadline, error) < 0)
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
        examination.executor = executor_create(contribution->target, true,
                                               (struct arming){arm_site, &examination}, error);
        failed = !examination.executor ||
                 replay_inputs(&examination, contribution->inputs, error) < 0 ||
                 probe_constants(&examination, contribution->inputs, error) < 0;
    }
    executor_free(examination.executor);
    array_each(watch, &examination.watches)
        array_free(&watch->blockers);
    array_free(&examination.watches);
    array_free(&examination.touched);
    free(examination.watch_of);
    buffer_free(&examination.input);
    buffer_free(&examination.probe);
    return failed ? -1 : 0;
}
