#include "runtime/batch.h"

#include <string.h>

#include "common/base/clock.h"
#include "runtime/channel.h"
#include "runtime/entry.h"
#include "runtime/evidence.h"
#include "runtime/feedback.h"
#include "runtime/hooks.h"
#include "runtime/leaks.h"
#include "runtime/mutate/mutate.h"
#include "runtime/recording.h"
#include "runtime/reports.h"
#include "runtime/stand_ins.h"
#include "runtime/truncation.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
    __attribute__((weak));
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t max_size, unsigned seed)
    __attribute__((weak));

static struct {
    bool in_process;
    bool open, running;
    uint32_t sequence; /* of the last request taken */
    uint32_t runs;
    uint32_t size, smallest;
    long balance;
    struct mutator mutator;
} batch;

void batch_init(bool in_process)
{
    batch.in_process = in_process;
    batch.mutator.pool = channel.pool;
    batch.mutator.hints = &channel.requests->hints;
    feedback_init();
}

bool batch_has_custom_mutator(void)
{
    return LLVMFuzzerCustomMutator != NULL;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size)
{
    max_size = MIN(max_size, INPUT_LIMIT);
    /* Custom mutators pass parts of the input, which the hints do not describe. */
    batch.mutator.hints = NULL;
    return mutate(&batch.mutator, data, (uint32_t)MIN(size, max_size), (uint32_t)max_size);
}

static void take_request(void)
{
    const struct requests *requests = channel.requests;
    struct results *results = channel.results;

    while (word_load(&requests->sequence) == batch.sequence)
        word_wait(&requests->sequence, batch.sequence, NULL);
    if (requests->fresh && batch.in_process && batch.sequence)
        _exit(0);
    batch.sequence = requests->sequence;
    batch.open = true;
    batch.runs = 0;
    batch.smallest = requests->size;
    batch.mutator.rng.state = requests->seed;
    feedback_clear();
    hooks_begin_run();
    evidence_clear();
    stand_ins_begin_request();
    __atomic_store_n(&results->started, batch.sequence, __ATOMIC_RELEASE);
}

void batch_answer(enum outcome outcome)
{
    if (!batch.open)
        return;
    batch.open = batch.running = false;
    channel.results->outcome = outcome;
    word_publish(&channel.results->done, batch.sequence);
}

static bool request_is_spent(void)
{
    const struct requests *requests = channel.requests;
    /* Reading the clock costs as much as a small run. */
    bool look = !batch.in_process || batch.runs % 8 == 0;

    return batch.runs >= requests->runs ||
           (look && batch.runs && requests->deadline && clock_now() >= requests->deadline);
}

static size_t cross_over(uint8_t *data, uint32_t max_size)
{
    const struct pool *pool = channel.pool;
    struct rng *rng = &batch.mutator.rng;
    struct range other = pool->inputs[rng_below(rng, pool->input_count)];

    return LLVMFuzzerCustomCrossOver(channel.requests->input, channel.requests->size,
                                     pool->bytes + other.first, other.count, data, max_size,
                                     (unsigned)rng_next(rng));
}

static uint32_t mutate_as_harness_says(uint8_t *data, uint32_t size, uint32_t max_size)
{
    struct rng *rng = &batch.mutator.rng;
    size_t result = size;

    if (LLVMFuzzerCustomCrossOver && rng_one_in(rng, 8)) {
        result = cross_over(data, max_size);
    } else if (LLVMFuzzerCustomMutator) {
        for (uint32_t left = 1 + rng_below(rng, 3); left && result <= max_size; left--)
            result = LLVMFuzzerCustomMutator(data, result, max_size, (unsigned)rng_next(rng));
    } else {
        return mutate(&batch.mutator, data, size, max_size);
    }
    /* They are instrumented too, and what they cover is not the input's doing. */
    feedback_clear();
    return (uint32_t)MIN(result, max_size);
}

static uint32_t make_input(uint8_t *data)
{
    const struct requests *requests = channel.requests;
    uint32_t size = requests->size;

    memcpy(data, requests->input, size);
    if (requests->command == COMMAND_RUN)
        return size;
    if (requests->command == COMMAND_EDIT)
        return edit_apply(&requests->hints.edits[requests->first_edit + batch.runs],
                          &requests->hints.layout, data, size, requests->max_size);
    if (LLVMFuzzerCustomMutator || LLVMFuzzerCustomCrossOver)
        return mutate_as_harness_says(data, size, requests->max_size);
    return mutate(&batch.mutator, data, size, requests->max_size);
}

uint32_t batch_begin_run(void)
{
    struct results *results = channel.results;

    if (batch.open && request_is_spent())
        batch_answer(OUTCOME_DONE);
    if (!batch.open)
        take_request();
    results->size = batch.size = make_input(results->input);
    results->runs = ++batch.runs;
    recording_begin_run();
    batch.balance = leaks_balance;
    truncation_begin_run();
    reports_begin_run();
    batch.running = true;
    return batch.size;
}

void batch_repeat_run(void)
{
    feedback_clear();
    hooks_begin_run();
    evidence_clear();
    truncation_begin_run();
    reports_begin_run();
}

static void offer_if_smaller(void)
{
    struct results *results = channel.results;

    if (batch.size >= batch.smallest || !batch.size || !feedback_has_keeps())
        return;
    results->smaller_size = batch.smallest = batch.size;
    memcpy(results->smaller, results->input, batch.size);
}

static enum outcome judge_single_run(bool rejected)
{
    channel.results->checks.balance = leaks_balance - batch.balance;
    /* A program with a main() of its own was checked as it exited. */
    if (batch.in_process ? leaks_check() : leaks_were_found())
        return OUTCOME_LEAK;
    return rejected ? OUTCOME_REJECTED : OUTCOME_DONE;
}

void batch_end_run(bool rejected)
{
    const struct requests *requests = channel.requests;
    bool unbalanced = leaks_balance > batch.balance;

    if (!batch.running)
        return;
    batch.running = false;
    truncation_end_run();
    recording_end_run();

    bool targeted = feedback_passes_filter();

    channel.results->targeted = targeted;
    channel.results->unbalanced = unbalanced;
    feedback_count_watched();
    if (requests->command == COMMAND_RUN) {
        batch_answer(judge_single_run(rejected));
        return;
    }
    if (flag_load(&channel.results->evidence.has_new_report)) {
        batch_answer(OUTCOME_REPORTED);
        return;
    }
    if (rejected)
        feedback_clear();
    offer_if_smaller();
    if (feedback_sweep(targeted ? SEEN_TARGETED : SEEN_ALL))
        batch_answer(OUTCOME_NEW);
    else if (unbalanced && requests->watch_leaks)
        batch_answer(OUTCOME_UNBALANCED);
}
