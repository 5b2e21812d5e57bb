#include "harness/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/triage/replay.h"
#include "harness/statuses.h"
#include "harness/write.h"

enum {
    LAST_TRIAL_PERCENT = 75,
    /* Each failure costs a new process, and a few tell enough. */
    FAILURE_LIMIT = 8,
};

struct trial {
    struct workshop *workshop;
    const struct api *api;
    const struct samples *samples;
    bool is_thorough;
    struct replayer replayer;
    uint32_t *counts; /* by block of the survey; zero between candidates */
    index_array features;
    struct buffer input;
};

uint32_t survey_block(const struct api *api, const struct program *program, uint32_t feature)
{
    uint32_t block = program_block_of(program, FEATURE_SLOT(feature));

    if (block == NONE)
        return NONE;

    const struct map_function *function = map_function_of(&program->map, block);
    uint32_t index = table_get(&api->by_key, function->key);

    if (index == NONE)
        return NONE;

    struct range blocks = api_map(api)->functions.items[index].blocks;

    return blocks.count == function->blocks.count ? blocks.first + block - function->blocks.first
                                                  : NONE;
}

/* Takes out the scenarios that GCC has refused, and returns whether there were any. */
static bool drop_refused(const struct workshop *workshop, const struct scenario **scenarios,
                         candidate_array *candidates)
{
    struct bytes rest = buffer_bytes(&workshop->said), line;
    bool has_dropped = false;

    while (text_next_line(&rest, &line)) {
        const char *text = (const char *)line.data;

        if (!text_starts_with(text, TRIAL_FILE))
            continue;

        unsigned long index = strtoul(text + strlen(TRIAL_FILE), NULL, 10);
        bool is_refusal =
            memmem(text, line.size, "error: ", 7) || memmem(text, line.size, "in expansion of", 15);

        if (index < candidates->count && scenarios[index] && is_refusal) {
            struct candidate *candidate = &candidates->items[index];
            bool is_old = memmem(text, line.size, "deprecated", 10);

            scenarios[index] = NULL;
            candidate->blame = BLAME_DRAFT;
            strcpy(candidate->trouble,
                   is_old ? "a warning that it is deprecated" : "a compile error");
            has_dropped = true;
        }
    }
    return has_dropped;
}

static int build(struct trial *trial, candidate_array *candidates, struct error *error)
{
    const struct scenario **scenarios = memory_zeroed(candidates->count, sizeof *scenarios);
    struct buffer source = {0};
    int status;

    for (uint32_t i = 0; i < candidates->count; i++)
        scenarios[i] = &candidates->items[i].scenario;
    do {
        buffer_clear(&source);
        write_trial(trial->workshop, trial->api, scenarios, candidates->count, &source);
        status = workshop_link(trial->workshop, buffer_text(&source), error);
    } while (status < 0 && drop_refused(trial->workshop, scenarios, candidates));
    buffer_free(&source);
    free(scenarios);
    return status;
}

static int run_once(struct trial *trial, bool is_fresh, struct error *error)
{
    struct request request = {
        .command = COMMAND_RUN, .test.input = buffer_bytes(&trial->input), .fresh = is_fresh};

    return executor_run(trial->replayer.executor, &request, &trial->replayer.run, error);
}

/* Returns how many blocks of the library the last run covered. */
static uint32_t count_hits(struct trial *trial, struct candidate *candidate)
{
    uint32_t depth = 0;

    executor_features(trial->replayer.executor, &trial->features);
    array_each(feature, &trial->features) {
        uint32_t block = survey_block(trial->api, &trial->replayer.target->program, *feature);

        if (block != NONE && trial->counts[block]++ == 0)
            array_push(&candidate->hits, {block, 0});
        depth += block != NONE;
    }
    return depth;
}

/*
 * Returns 1 and the fault if the last run failed or leaks. Counting allocations is far quicker than
 * LeakSanitizer, and a cache that is filled once does not grow when the input runs again.
 */
static int find_fault(struct trial *trial, struct error *error)
{
    struct replayer *replayer = &trial->replayer;

    for (unsigned again = 2; again && !run_failed(&replayer->run) && replayer->run.unbalanced;
         again--)
        if (run_once(trial, false, error) < 0)
            return -1;
    if (run_failed(&replayer->run)) {
        fault_examine(&replayer->fault, replayer->examiner, replayer->executor, &replayer->run);
        return 1;
    }
    if (!replayer->run.unbalanced)
        return 0;
    fault_free(&replayer->fault);
    replayer->fault = (struct fault){OUTCOME_LEAK, "memory-leak", .site = NONE};
    return 1;
}

static void note_fault(struct trial *trial, struct candidate *candidate, uint32_t sample)
{
    const struct fault *fault = &trial->replayer.fault;
    enum blame blame =
        blame_for(trial->api, &candidate->scenario, &trial->replayer.target->program, fault);
    struct buffer headline = {0};

    candidate->failed |= UINT64_C(1) << sample;
    if (blame <= candidate->blame)
        return;
    candidate->blame = blame;
    if (fault->outcome == OUTCOME_LEAK || blame == BLAME_FORBIDDEN)
        buffer_append_text(&headline, blame == BLAME_FORBIDDEN
                                          ? "an attempt to use the network, a command or a file"
                                          : "a memory leak");
    else
        fault_headline(fault, &headline);
    snprintf(candidate->trouble, sizeof candidate->trouble, "%s", buffer_text(&headline));
    buffer_free(&headline);
}

static bool is_settled(const struct trial *trial, const struct candidate *candidate)
{
    if (trial->is_thorough)
        return false;
    if (candidate->scenario.last_step && candidate->blame >= BLAME_EITHER)
        return true;
    return candidate->blame >= BLAME_DRAFT || trial->replayer.run.outcome == OUTCOME_TIMEOUT ||
           __builtin_popcountll(candidate->failed) == FAILURE_LIMIT;
}

static int try_candidate(struct trial *trial, struct candidate *candidate, uint32_t number,
                         struct error *error)
{
    struct statuses statuses = {0};
    uint32_t deepest = 0;

    for (uint32_t i = 0; i < trial->samples->count; i++) {
        const uint8_t selector[SELECTOR_SIZE] = {(uint8_t)number, (uint8_t)(number >> 8)};
        struct bytes sample = buffer_bytes(&trial->samples->inputs[i]);

        buffer_assign(&trial->input, (struct bytes){selector, sizeof selector});
        buffer_append(&trial->input, sample.data, sample.size);
        if (run_once(trial, i == 0, error) < 0)
            return -1;
        if (trial->replayer.run.is_void)
            continue;

        uint32_t depth = count_hits(trial, candidate);

        statuses_note(&statuses, trial->replayer.run.output, i == NOISE_SAMPLE, depth);

        int has_failed = find_fault(trial, error);

        if (has_failed < 0)
            return -1;
        if (has_failed)
            note_fault(trial, candidate, i);
        if (depth > deepest)
            candidate->fails_on_deepest = has_failed;
        deepest = MAX(deepest, depth);
        if ((candidate->is_cut_short = is_settled(trial, candidate)))
            break;
    }
    array_each(hit, &candidate->hits) {
        hit->samples = trial->counts[hit->block];
        trial->counts[hit->block] = 0;
    }
    statuses_apply(&statuses, trial->api, &candidate->scenario);
    candidate->was_run = true;
    return 0;
}

int trial_run(struct workshop *workshop, const struct api *api, const struct samples *samples,
              bool is_thorough, candidate_array *candidates, struct error *error)
{
    struct trial trial = {workshop, api, samples, is_thorough, .counts = NULL};
    struct target_options options = workshop_program(workshop);

    if (!candidates->count)
        return 0;
    if (build(&trial, candidates, error) < 0)
        return -1;

    struct target *target = target_open(&options, error);
    int status = target ? replayer_open(&trial.replayer, target, error) : -1;

    trial.counts = memory_zeroed(api_map(api)->blocks.count, sizeof *trial.counts);
    for (uint32_t i = 0; i < candidates->count && status == 0; i++) {
        /* A few are always tried, so that a slow machine still gets a draft. */
        if (!is_thorough && i >= FAILURE_LIMIT && workshop_is_past(workshop, LAST_TRIAL_PERCENT))
            break;
        if (candidates->items[i].blame == BLAME_NONE)
            status = try_candidate(&trial, &candidates->items[i], i, error);
    }
    replayer_close(&trial.replayer);
    target_close(target);
    free(trial.counts);
    array_free(&trial.features);
    buffer_free(&trial.input);
    return status;
}

void candidates_free(candidate_array *candidates)
{
    array_each(candidate, candidates)
        array_free(&candidate->hits);
    array_free(candidates);
}
