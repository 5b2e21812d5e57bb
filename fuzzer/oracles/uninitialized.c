/*
 * Uses of uninitialised memory. Kept inputs, and a sample of the mutants that run the change, are
 * run with each fill in one long-lived process. Only those whose counters or output then differ get
 * the costly replay of fuzzer/triage/uninitialized.h.
 */
#include <stdlib.h>

#include "fuzzer/exec/checking.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/oracles/agenda.h"
#include "fuzzer/oracles/oracle.h"
#include "fuzzer/triage/fills.h"
#include "fuzzer/triage/uninitialized.h"

enum {
    SCREENING_RUNS = 16, /* what screening one input costs, hand-offs included */
    /* Logging comparisons is slow, so of the samples only one in this many has it. */
    SAMPLES_PER_LOG = 8,
    REPLAY_RUNS = 8 * RUNS_PER_CHECK,
};

struct behaviour {
    struct buffer counts;
    uint64_t output; /* a digest */
    bool has_crashed;
};

struct screening {
    struct agenda agenda;
    struct executor *executor;
    struct owned_case sample, test;
    bool has_sample, prefers_sample;
    uint32_t unlogged_left; /* samples */
    struct behaviour first, other;
    fill_array wanted;
    struct table times_differed; /* by slot, or by NONE for the rest of a behaviour */
};

static void screening_close(void *self)
{
    struct screening *screening = self;

    agenda_free(&screening->agenda);
    executor_free(screening->executor);
    case_free(&screening->sample);
    case_free(&screening->test);
    buffer_free(&screening->first.counts);
    buffer_free(&screening->other.counts);
    array_free(&screening->wanted);
    table_free(&screening->times_differed);
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct screening *screening = self;
    const struct search *search = confirmer->search;

    (void)error;
    if (!(search->options->checks & CHECK_UNINITIALIZED) || screening->has_sample || run->is_void ||
        run_failed(run) || run->is_single ||
        (screening->agenda.distances && !run->targeted && !run->watched_hits))
        return 0;
    case_assign(&screening->sample, run->test);
    screening->has_sample = true;
    return 0;
}

/* Samples and entries take turns. */
static bool choose_test(struct screening *screening, const struct search *search)
{
    bool takes_sample = screening->has_sample && screening->prefers_sample;
    uint32_t entry = takes_sample ? NONE : agenda_take(&screening->agenda, search);

    screening->prefers_sample = entry != NONE;
    if (entry != NONE) {
        case_assign(&screening->test, corpus_case(&search->corpus, entry));
        screening->unlogged_left = 0;
    } else if (screening->has_sample) {
        case_assign(&screening->test, case_view(&screening->sample));
        screening->has_sample = false;
    } else {
        return false;
    }
    return true;
}

static int observe(struct screening *screening, const struct search *search, uint64_t word,
                   struct behaviour *behaviour, struct error *error)
{
    struct request request = {COMMAND_RUN, case_view(&screening->test), .fill = fill_all(word)};
    struct run run;

    if (executor_run(screening->executor, &request, &run, error) < 0)
        return -1;
    buffer_assign(&behaviour->counts, (struct bytes){executor_counts(screening->executor),
                                                     search->target->program.counter_blocks.count});
    behaviour->output = executor_check_results(screening->executor)->event_digest;
    behaviour->has_crashed = run.outcome == OUTCOME_CRASH;
    return 0;
}

/* What differs again and again is a known bug or noise, and gets a replay ever more rarely. */
static bool is_due(struct table *counts, uint32_t key)
{
    uint32_t before = table_get(counts, key);
    uint32_t times = before == NONE ? 1 : before + 1;

    table_put(counts, key, times);
    return times == 1 || (times >= 16 && __builtin_popcount(times) == 1);
}

static bool are_alike(const struct behaviour *a, const struct behaviour *b)
{
    return a->output == b->output && a->has_crashed == b->has_crashed &&
           a->counts.size == b->counts.size &&
           __builtin_memcmp(a->counts.data, b->counts.data, a->counts.size) == 0;
}

static bool deserves_replay(struct screening *screening)
{
    const struct buffer *first = &screening->first.counts, *other = &screening->other.counts;
    bool has_differed = false, deserves = false;

    for (uint32_t slot = 0; slot < MIN(first->size, other->size); slot++) {
        if (first->data[slot] != other->data[slot]) {
            has_differed = true;
            deserves |= is_due(&screening->times_differed, slot);
        }
    }
    /* Output that differs on one path is told apart by that path. */
    return has_differed ? deserves
                        : is_due(&screening->times_differed,
                                 OUTPUT_EVENT | (screening->first.output & 0xff));
}

/* These three return 1 if the test case is a suspect. */

static int try_fill(struct screening *screening, const struct search *search, uint64_t word,
                    struct error *error)
{
    if (observe(screening, search, word, &screening->other, error) < 0)
        return -1;
    if (are_alike(&screening->first, &screening->other))
        return 0;
    /* An input's first run may have set something up. */
    if (observe(screening, search, 0, &screening->first, error) < 0)
        return -1;
    return !are_alike(&screening->first, &screening->other) && deserves_replay(screening);
}

static int try_wanted_fills(struct screening *screening, struct confirmer *confirmer,
                            struct error *error)
{
    int status =
        fills_suggest(&confirmer->replayer, case_view(&screening->test), &screening->wanted, error);

    screening->unlogged_left = SAMPLES_PER_LOG;
    array_each(word, &screening->wanted)
        if (status == 0)
            status = try_fill(screening, confirmer->search, *word, error);
    return status;
}

static int screen(struct screening *screening, struct confirmer *confirmer, struct error *error)
{
    static const uint64_t words[] = {USUAL_FILLS};
    int status = observe(screening, confirmer->search, 0, &screening->first, error);

    for (size_t i = 0; i < COUNT_OF(words) && status == 0; i++)
        status = try_fill(screening, confirmer->search, words[i], error);
    if (status)
        return status;
    if (screening->unlogged_left) {
        screening->unlogged_left--;
        return 0;
    }
    return try_wanted_fills(screening, confirmer, error);
}

static int ask(void *context, struct test_case test, const struct fault **fault,
               struct error *error)
{
    struct confirmer *confirmer = context;
    int found = uninitialized_find(&confirmer->replayer, test, error);

    *fault = confirmer->replayer.faults.items;
    return found > 0 ? (int)confirmer->replayer.faults.count : found;
}

static int check_test(struct screening *screening, struct confirmer *confirmer, struct error *error)
{
    if (!screening->executor &&
        !(screening->executor = executor_create_for_fills(confirmer->search->target, false, error)))
        return -1;

    int is_suspect = screen(screening, confirmer, error);

    if (is_suspect <= 0)
        return is_suspect;

    /* The agenda keeps a budget of its own. */
    uint64_t wasted = confirmer->wasted_time;

    screening->test.extras.compares_fills = true;
    if (confirm(confirmer, (struct question){ask, confirmer}, case_view(&screening->test), error) <
        0)
        return -1;
    confirmer->wasted_time = wasted;
    return 1;
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    struct screening *screening = self;
    int status = agenda_is_on(&screening->agenda, confirmer->search, CHECK_UNINITIALIZED);

    (void)harmless;
    while (status &&
           (status = agenda_begin_step(&screening->agenda, confirmer, is_last, error)) > 0) {
        if (!choose_test(screening, confirmer->search)) {
            agenda_end_step(&screening->agenda, confirmer, 0);
            return 0;
        }

        int replayed = check_test(screening, confirmer, error);

        if (replayed < 0)
            return -1;
        agenda_end_step(&screening->agenda, confirmer, replayed ? REPLAY_RUNS : SCREENING_RUNS);
    }
    return MIN(status, 0);
}

const struct oracle oracle_uninitialized = {
    .size = sizeof(struct screening),
    .close = screening_close,
    .examine = examine,
    .catch_up = catch_up,
};
