#include "runtime/reuse.h"

#include <stdio.h>

#include "runtime/batch.h"
#include "runtime/channel.h"
#include "runtime/heap_room.h"
#include "runtime/late_fork.h"
#include "runtime/modules.h"
#include "runtime/reused_process.h"
#include "runtime/work_folder.h"

enum {
    /* Whole test cases, such as seeds and kept inputs, are compared with a fork within this budget.
     */
    FREE_COMPARISONS = 16,
    RUNS_PER_COMPARISON = 512,
    /* A program that takes one of two ways at random differs so often once in 30,000 times. */
    ROUNDS_OF_PROOF = 8,
    /* A lost process costs about three forks. Reuse ends when losses outweigh what it saves. */
    LOSS = 4,
    MOST_CREDIT = 64 * LOSS,
    FIRST_CREDIT = 8 * LOSS,
};

static struct {
    bool has_ended;
    int credit;
    uint64_t runs, comparisons;
} reuse = {.credit = FIRST_CREDIT};

static void end_reuse(const char *reason)
{
    snprintf(channel.results->why_not_reused, sizeof channel.results->why_not_reused, "%s", reason);
    reuse.has_ended = true;
    reused_process_stop();
}

static enum outcome repeat_in_fork(void)
{
    batch_repeat_run();
    work_folder_empty(true);
    return child_run_fresh();
}

static enum outcome run_reused(void)
{
    const char *problem;
    enum outcome outcome = reused_process_run(&problem);

    if (outcome == IN_CHILD)
        return outcome;
    reuse.runs++;
    if (outcome == OUTCOME_CRASH || outcome == OUTCOME_DONE) {
        bool crashed = outcome == OUTCOME_CRASH;

        if ((outcome = repeat_in_fork()) == IN_CHILD)
            return outcome;
        if (crashed && outcome == OUTCOME_EXIT && !problem)
            problem = "it crashes in a reused process on inputs that pass in a new one";
    }
    reuse.credit = MIN(reuse.credit + (problem ? -LOSS : 1), MOST_CREDIT);
    if (problem && reuse.credit <= 0)
        end_reuse(problem);
    return outcome;
}

static uint64_t digest_of_run(enum outcome outcome)
{
    const struct setup *setup = &channel.requests->setup;
    uint64_t digest = (uint64_t)outcome << 32 | (uint32_t)channel.results->wait_status;

    for (uint32_t i = 0; i < setup->module_count; i++) {
        struct range slots = setup->modules[i].slots;
        const uint8_t *counters = module_slot_address(slots.first);

        for (uint32_t at = 0; at < slots.count; at++)
            digest = (digest ^ counters[at]) * UINT64_C(0x100000001b3);
    }
    return digest;
}

/* Only a difference that comes back every time is blamed on reuse. The last run is the answer. */
static enum outcome compare_with_fork(enum outcome outcome)
{
    uint64_t reused = digest_of_run(outcome), fresh = 0;

    reuse.comparisons++;
    for (int round = 1;; round++) {
        if ((outcome = repeat_in_fork()) != OUTCOME_EXIT)
            return outcome;

        uint64_t digest = digest_of_run(outcome);

        if (digest == reused || (round > 1 && digest != fresh))
            return outcome;
        if (round == ROUNDS_OF_PROOF) {
            end_reuse("it takes other branches in a reused process than in a new one");
            return outcome;
        }
        fresh = digest;
        batch_repeat_run();
        outcome = run_reused();
        if (outcome != OUTCOME_EXIT || reuse.has_ended || digest_of_run(outcome) != reused)
            return outcome;
    }
}

enum outcome reuse_or_fork(void)
{
    const struct requests *requests = channel.requests;

    if (requests->fresh || requests->check_leaks || requests->extras.injection.call)
        return child_run_fresh();
    if (!requests->setup.reuses || reuse.has_ended)
        return late_fork_run();
    if (heap_room_grow())
        reused_process_stop();

    enum outcome outcome = run_reused();
    bool is_due = requests->command == COMMAND_RUN &&
                  reuse.comparisons < FREE_COMPARISONS + reuse.runs / RUNS_PER_COMPARISON;

    return outcome == OUTCOME_EXIT && is_due && !reuse.has_ended ? compare_with_fork(outcome)
                                                                 : outcome;
}
