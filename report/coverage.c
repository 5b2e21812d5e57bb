#include "report/coverage.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "fuzzer/exec/allowed_options.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/store/finding.h"
#include "graph/inferred_coverage.h"
#include "graph/join.h"
#include "report/hidden.h"
#include "report/hits.h"

struct meter {
    struct coverage *coverage;
    struct executor *executor;
    struct examiner *examiner;
    struct hidden_finder hidden;
    struct fault fault;
    struct crash crash;
    struct inferred_coverage inferred;
    struct owned_case input;
    const struct notices *notices;
    index_array features, counted;
};

int coverage_add_corpus(struct coverage *coverage, const char *path, struct error *error)
{
    struct input_files seeds = {0};
    int status = input_files_add(&seeds, path, error);

    input_files_sort(&seeds);
    array_each(seed, &seeds.files)
        array_push(&coverage->inputs, {.path = string_copy(seed->path)});
    input_files_free(&seeds);
    return status;
}

int coverage_add_campaign(struct coverage *coverage, const char *folder, struct error *error)
{
    string_array paths = {0};
    struct store store;

    store_init(&store, folder, NULL);

    bool failed =
        (folder_exists(store.corpus) && coverage_add_corpus(coverage, store.corpus, error) < 0) ||
        findings_list_inputs(&store, &paths, error) < 0;

    array_each(path, &paths)
        array_push(&coverage->inputs, {.path = *path, .is_finding = true});
    array_free(&paths);
    store_free(&store);
    return failed ? -1 : 0;
}

int coverage_run_input(const struct coverage *coverage, uint32_t index, struct executor *executor,
                       struct owned_case *test, const struct notices *notices, struct run *run,
                       struct error *error)
{
    const struct covered_input *input = &coverage->inputs.items[index];

    *run = (struct run){.is_void = true};
    if (!input_read_or_skip(input->path, INPUT_LIMIT, test, notices))
        return 0;
    if (coverage->allowed_options)
        extras_keep_allowed(&test->extras, coverage->allowed_options);

    struct request request = {COMMAND_RUN, case_view(test), .fresh = input->is_finding,
                              .check_leaks = input->is_finding};

    return executor_run(executor, &request, run, error);
}

static bool arm_site(const void *program, const struct site *site, struct arm *arm)
{
    const struct map *map = &((const struct program *)program)->map;

    arm->action = site->is_hook ? ARM_LOG : ARM_SATURATE;
    arm->id = site->index;
    return !site->is_hook || map->hooks.items[site->index].kind == HOOK_INDIRECT_CALL;
}

static void cover_new_blocks(struct coverage *coverage)
{
    while (coverage->blocks.count < coverage->program->map.blocks.count)
        array_push(&coverage->blocks, {.witness = NONE});
}

static void offer_witness(struct covered_block *block, uint32_t witness, uint32_t lines)
{
    if (block->witness != NONE && lines <= block->lines)
        return;
    block->witness = witness;
    block->lines = lines;
}

/* Takes in `features`. Counts come from `slots`, or are 1 if that is NULL. */
static void absorb(struct meter *meter, uint32_t witness, const uint8_t *slots,
                   const struct crash *crash)
{
    struct coverage *coverage = meter->coverage;
    const struct program *program = coverage->program;

    cover_new_blocks(coverage);
    meter->counted.count = 0;
    array_each(feature, &meter->features) {
        uint32_t slot = FEATURE_SLOT(*feature), block = program_block_of(program, slot);

        if (block == NONE)
            continue;
        array_push(&meter->counted, block);
        coverage->blocks.items[block].hits += slots ? MAX(slots[slot], 1U) : 1;
    }
    inferred_follow(&meter->inferred, program,
                    (struct indexes){meter->counted.items, meter->counted.count}, crash);
    array_each(step, &meter->inferred.steps) {
        struct covered_block *block = &coverage->blocks.items[step->block];

        block->inputs += witness != WITNESS_STARTUP;
        offer_witness(block, witness, step->lines);
    }
}

/* Leaves the crash without frames if the run did not end in one. */
static void find_crash(struct meter *meter, const struct run *run)
{
    const frame_array *stack = &meter->fault.stack;

    meter->crash.frames.count = 0;
    meter->crash.counts = executor_counts(meter->executor);
    if (run->outcome != OUTCOME_CRASH && run->outcome != OUTCOME_EXIT)
        return;
    fault_examine(&meter->fault, meter->examiner, meter->executor, run);
    array_each(frame, stack)
        if (frame->own != NONE)
            array_push(&meter->crash.frames, {frame->own, frame->line, frame != stack->items});
}

static int measure_input(struct meter *meter, uint32_t index, struct error *error)
{
    struct covered_input *input = &meter->coverage->inputs.items[index];
    struct run run;

    if (coverage_run_input(meter->coverage, index, meter->executor, &meter->input, meter->notices,
                           &run, error) < 0)
        return -1;
    if (run.is_void)
        return 0;
    input->outcome = run.outcome;
    executor_features(meter->executor, &meter->features);
    find_crash(meter, &run);
    absorb(meter, index, meter->crash.counts, &meter->crash);
    hidden_absorb(&meter->hidden, meter->executor, index, meter->coverage);
    return 0;
}

static int measure_all(struct meter *meter, struct error *error)
{
    if (executor_start(meter->executor, error) < 0)
        return -1;
    meter->coverage->build = meter->coverage->program->identity;
    for (uint32_t i = 0; i < meter->coverage->inputs.count; i++)
        if (measure_input(meter, i, error) < 0)
            return -1;
    /* Last, so that an input is the witness wherever one can be. */
    executor_startup_features(meter->executor, &meter->features);
    absorb(meter, WITNESS_STARTUP, NULL, NULL);
    hits_estimate(meter->coverage);
    return 0;
}

int coverage_measure(struct coverage *coverage, struct target *target, struct error *error)
{
    struct meter meter = {
        .coverage = coverage,
        .executor = executor_create(
            target, (struct executor_plan){.arming = {arm_site, &target->program}}, error),
        .notices = &target->options.notices,
        .examiner = examiner_create(&target->program),
    };

    coverage->program = &target->program;

    int status = meter.executor ? measure_all(&meter, error) : -1;

    executor_free(meter.executor);
    examiner_free(meter.examiner);
    hidden_finder_free(&meter.hidden);
    fault_free(&meter.fault);
    array_free(&meter.crash.frames);
    inferred_free(&meter.inferred);
    case_free(&meter.input);
    array_free(&meter.features);
    array_free(&meter.counted);
    return status;
}

static void merge_hidden_edges(struct coverage *coverage, const struct coverage *part,
                               const uint32_t *blocks, uint32_t first_input)
{
    const struct map *map = &coverage->program->map, *own = &part->program->map;
    struct table known = {0};

    array_each(edge, &coverage->hidden_edges)
        table_add(&known, (uint64_t)edge->hook << 32 | edge->function);
    array_each(edge, &part->hidden_edges) {
        uint32_t hook = join_hook(map, own, blocks, edge->hook);
        uint32_t entry = blocks[own->functions.items[edge->function].blocks.first];
        uint32_t function = map->blocks.items[entry].function;

        if (table_add(&known, (uint64_t)hook << 32 | function))
            array_push(&coverage->hidden_edges, {hook, function, first_input + edge->witness});
    }
    table_free(&known);
}

void coverage_merge(struct coverage *coverage, const struct coverage *part, const uint32_t *blocks)
{
    uint32_t first_input = coverage->inputs.count;

    cover_new_blocks(coverage);
    array_each(input, &part->inputs)
        array_push(&coverage->inputs,
                   {string_copy(input->path), input->is_finding, input->outcome});
    for (uint32_t i = 0; i < part->blocks.count; i++) {
        const struct covered_block *from = &part->blocks.items[i];
        struct covered_block *to = &coverage->blocks.items[blocks[i]];

        if (from->witness == NONE)
            continue;
        offer_witness(to, from->witness + (from->witness == WITNESS_STARTUP ? 0 : first_input),
                      from->lines);
        /* One input may run several copies of a function. */
        to->inputs = MIN(to->inputs + from->inputs, coverage->inputs.count);
        to->hits += from->hits;
    }
    merge_hidden_edges(coverage, part, blocks, first_input);
}

void coverage_free(struct coverage *coverage)
{
    array_each(input, &coverage->inputs)
        free(input->path);
    array_free(&coverage->inputs);
    array_free(&coverage->blocks);
    array_free(&coverage->hidden_edges);
}
