/*
 * Inputs that cost the head ten times what they cost the base. A quadratic loop is harmless at the
 * sizes that the search tries, so a part of an input is repeated, four times as often at each step,
 * for as long as the head's costs or its stack pull away.
 */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "fuzzer/compare/growth.h"
#include "fuzzer/oracles/comparison.h"
#include "fuzzer/oracles/oracle.h"

enum {
    SLOWDOWN_FACTOR = 10,
    /* One pass over the input is no slowdown, even where the base left that to libc. */
    LEAST_COST_PER_BYTE = 8,
    FIRST_COPIES = 16,
    STEP_FACTOR = 4,
    /* Linear growth would multiply a cost by STEP_FACTOR. */
    PROMISING_FACTOR = 6,
    SUPERLINEAR_FACTOR = 8,
    GROWN_SIZE_LIMIT = 1 << 22,
    /* Work in libc shows only in the time, and only at about this size. */
    TIMED_SIZE = 1 << 15,
    TIMED_FACTOR = 3,
    /* Growing that far for the time alone gets this many branches, and then one part in so many. */
    FREE_UNTIMED_WORK = 2 << 20,
    UNTIMED_SHARE = 5,
    LEAST_FRAME_SIZE = 16,
    CONFIRMING_ROUNDS = 3,
    LEAST_TRIALS = 400, /* even after the shortest search */
};

#define LEAST_TELLING_TIME MILLISECOND

/* Below these, nobody would notice. */
static const uint64_t least_costs[COST_KINDS] = {100000, 16 << 20, 50 * MILLISECOND};

/* Why growing goes on though no count is superlinear. Each is tried once for each loop. */
enum hunch {
    HUNCH_STEEPER = 1 << 0, /* each copy costs the head ten times as much */
    HUNCH_DEEPER = 1 << 1,
    HUNCH_UNTIMED = 1 << 2,
};

struct sample {
    struct cost base, head;
    uint32_t copies;
    size_t size;
};

struct candidate {
    uint32_t entry;
    struct sample sample;
};

struct slowdown {
    struct comparison comparison;
    ARRAY(struct candidate) candidates;
    uint32_t next_entry, trials;
    uint64_t work, untimed_work; /* branches of the head, on grown inputs */
    struct owned_case grown;
    uint8_t *hunches; /* by slot: those that have been followed for a loop through it */
};

static void slowdown_close(void *self)
{
    struct slowdown *slowdown = self;

    comparison_close(&slowdown->comparison);
    array_free(&slowdown->candidates);
    case_free(&slowdown->grown);
    free(slowdown->hunches);
}

/* Returns 1 if both have a cost. That of a head which ran out of time is what it had come to. */
static int measure(struct slowdown *slowdown, struct test_case test, bool fresh,
                   struct sample *sample, struct error *error)
{
    struct pair *pair = &slowdown->comparison.pair;
    struct request request = {COMMAND_RUN, test, .fresh = fresh};
    int ended = comparison_run_head(&slowdown->comparison, request, error);
    bool is_overdue =
        ended == 0 && pair->head.run.outcome == OUTCOME_TIMEOUT && !slowdown->comparison.has_failed;

    if (ended <= 0 && !is_overdue)
        return ended;
    sample->size = test.input.size;
    sample->head = executor_cost(pair->head.executor);
    if (is_overdue)
        sample->head.of[COST_TIME] = target_time_limit(pair->head.target);
    ended = pair_run(pair, &pair->base, request, error);
    sample->base = executor_cost(pair->base.executor);
    return ended;
}

static bool is_tenfold(const struct sample *sample, enum cost_kind kind)
{
    return sample->head.of[kind] >= least_costs[kind] &&
           sample->head.of[kind] >= LEAST_COST_PER_BYTE * sample->size &&
           sample->head.of[kind] / SLOWDOWN_FACTOR >= sample->base.of[kind];
}

/* COST_KINDS if none is. */
static enum cost_kind tenfold_kind(const struct sample *sample)
{
    enum cost_kind kind = 0;

    while (kind < COST_KINDS && !is_tenfold(sample, kind))
        kind++;
    return kind;
}

static double added(const struct cost *cost, const struct cost *origin, enum cost_kind kind)
{
    return MAX((double)cost->of[kind] - (double)origin->of[kind], 0.0);
}

static char *describe(const struct cost *cost, enum cost_kind kind, size_t size, double factor)
{
    static const char *const units[COST_KINDS] = {"branches", "bytes allocated",
                                                  "microseconds of CPU time"};
    struct buffer text = {0};

    buffer_printf(&text, "%" PRIu64 " %s for an input of %zu bytes",
                  cost->of[kind] / (kind == COST_TIME ? MICROSECOND : 1), units[kind], size);
    if (factor >= 1)
        buffer_printf(&text, ", growing as n^%.1f", log(factor) / log(STEP_FACTOR));
    return (char *)text.data;
}

/* For the head's last run. */
static uint32_t busiest_mark(struct slowdown *slowdown, uint64_t *group)
{
    struct blame *blame = &slowdown->comparison.blame;
    const struct executor *executor = slowdown->comparison.pair.head.executor;

    blame_follow(blame, executor);

    uint32_t mark = blame_busiest(blame, executor_tallies(executor));

    *group = mark == NONE ? 0 : blame_function_key(blame, mark);
    return mark;
}

static bool is_reported(struct slowdown *slowdown)
{
    uint64_t group;
    uint32_t mark = busiest_mark(slowdown, &group);

    return comparison_has_reported(&slowdown->comparison, mark, group);
}

/* The first run is in fresh processes, and the others show that its cost was not that of set-up. */
static int confirm_cost(struct slowdown *slowdown, struct test_case test, enum cost_kind kind,
                        struct sample *sample, struct error *error)
{
    int holds = 1;

    for (unsigned round = 0; round < CONFIRMING_ROUNDS && holds > 0; round++) {
        holds = measure(slowdown, test, round == 0, sample, error);
        if (holds > 0 && round)
            holds = is_tenfold(sample, kind);
    }
    return holds;
}

/* A head that takes in what the base turned away does more, and rightly. */
static int has_same_results(struct slowdown *slowdown, struct test_case test, struct error *error)
{
    struct pair *pair = &slowdown->comparison.pair;

    pair_log_values(pair, true);

    int differs = pair_really_differs(pair, test, 2, false, error);

    pair_log_values(pair, false);
    return differs < 0 ? -1 : !differs;
}

/* By how much the last step multiplied what the copies cost on each side; 0 if that is unknown. */
struct trend {
    double base, head;
};

/* Returns 1 if it is a slowdown. */
static int judge(struct slowdown *slowdown, struct test_case test, enum cost_kind kind,
                 struct trend trend, bool needs_same_results, struct error *error)
{
    struct sample sample;
    uint64_t group;
    int holds = needs_same_results ? has_same_results(slowdown, test, error) : 1;

    if (holds > 0)
        holds = confirm_cost(slowdown, test, kind, &sample, error);
    if (holds <= 0)
        return holds;

    uint32_t mark = busiest_mark(slowdown, &group);

    if (comparison_has_reported(&slowdown->comparison, mark, group))
        return 1;

    struct difference difference = {.base = describe(&sample.base, kind, sample.size, trend.base),
                                    .head = describe(&sample.head, kind, sample.size, trend.head)};

    return comparison_report(&slowdown->comparison, mark, group, difference, test, error) < 0 ? -1
                                                                                              : 1;
}

static double step_factor(const struct cost *origin, const struct cost *before,
                          const struct cost *now, enum cost_kind kind)
{
    return added(before, origin, kind) > 0 ? added(now, origin, kind) / added(before, origin, kind)
                                           : 0;
}

static int judge_growth(struct slowdown *slowdown, const struct sample samples[3],
                        struct error *error)
{
    enum cost_kind kind = tenfold_kind(&samples[2]);
    struct trend trend = {step_factor(&samples[0].base, &samples[1].base, &samples[2].base, kind),
                          step_factor(&samples[0].head, &samples[1].head, &samples[2].head, kind)};
    bool was_stopped = slowdown->comparison.pair.head.run.outcome == OUTCOME_TIMEOUT;

    if (is_reported(slowdown))
        return 0;
    return judge(slowdown, case_view(&slowdown->grown), kind,
                 was_stopped ? (struct trend){0} : trend, trend.head < SUPERLINEAR_FACTOR, error);
}

/* `samples` are of no copies, of the step before and of this step. */
static bool pulls_away(const struct sample samples[3], enum cost_kind kind)
{
    double excess[3], share[3];

    for (size_t i = 1; i < 3; i++) {
        excess[i] = MAX(added(&samples[i].head, &samples[0].head, kind) -
                            added(&samples[i].base, &samples[0].base, kind),
                        0.0);
        share[i] = excess[i] / ((double)samples[i].base.of[kind] + 1);
    }
    /* The share stands still if the base is just as quadratic. */
    return excess[2] > PROMISING_FACTOR * excess[1] + samples[2].copies &&
           share[2] > 1.5 * share[1];
}

static unsigned list_hunches(const struct sample samples[3])
{
    const struct sample *now = &samples[2];
    uint64_t new_copies = now->copies - samples[1].copies;
    unsigned hunches = now->size < TIMED_SIZE ? HUNCH_UNTIMED : 0;

    for (enum cost_kind kind = 0; kind < COST_TIME; kind++)
        if (added(&now->head, &samples[1].head, kind) >=
            SLOWDOWN_FACTOR * added(&now->base, &samples[1].base, kind) + (double)new_copies)
            hunches |= HUNCH_STEEPER;
    if (now->head.stack_floor + LEAST_FRAME_SIZE * new_copies <= samples[1].head.stack_floor)
        hunches |= HUNCH_DEEPER;
    return hunches;
}

/* Of the hunches, those that are new for some branch that the head's last run took for each copy.
 */
static unsigned claim_hunches(struct slowdown *slowdown, unsigned hunches, uint32_t copies)
{
    const struct build *head = &slowdown->comparison.pair.head;
    const uint32_t *tallies = executor_tallies(head->executor);
    unsigned claimed = 0;

    array_each(module, &head->target->program.modules) {
        range_each(slot, module->slots) {
            if (tallies[slot] < copies)
                continue;
            claimed |= hunches & ~(unsigned)slowdown->hunches[slot];
            slowdown->hunches[slot] |= (uint8_t)hunches;
        }
    }
    return claimed;
}

/* Leaves in `hunches` those that still hold. */
static bool is_promising(struct slowdown *slowdown, const struct sample samples[3],
                         unsigned *hunches)
{
    const struct sample *now = &samples[2];
    uint64_t time = now->head.of[COST_TIME];
    bool may_time = slowdown->untimed_work < FREE_UNTIMED_WORK + slowdown->work / UNTIMED_SHARE;

    slowdown->work += now->head.of[COST_BRANCHES];
    if (*hunches == HUNCH_UNTIMED)
        slowdown->untimed_work += now->head.of[COST_BRANCHES];
    if (samples[1].copies == FIRST_COPIES)
        *hunches = claim_hunches(slowdown, list_hunches(samples) & ~(may_time ? 0U : HUNCH_UNTIMED),
                                 now->copies);
    *hunches &= list_hunches(samples);
    if (*hunches || (time >= LEAST_TELLING_TIME && time / TIMED_FACTOR >= now->base.of[COST_TIME]))
        return true;
    return (pulls_away(samples, COST_BRANCHES) || pulls_away(samples, COST_BYTES)) &&
           !is_reported(slowdown);
}

/* Most often recursion has lost its bound. What the base fails on too is not the change's doing. */
static int examine_failure(struct slowdown *slowdown, struct error *error)
{
    struct pair *pair = &slowdown->comparison.pair;
    struct test_case test = case_view(&slowdown->grown);

    if (!run_failed(&pair->head.run) || pair->head.run.outcome == OUTCOME_TIMEOUT ||
        slowdown->comparison.has_failed)
        return 0;

    int ended =
        pair_run(pair, &pair->base, (struct request){.command = COMMAND_RUN, .test = test}, error);

    return ended > 0 ? confirm_by_replay(slowdown->comparison.confirmer, test, error) : ended;
}

static int grow(struct slowdown *slowdown, const struct candidate *candidate, struct error *error)
{
    struct comparison *comparison = &slowdown->comparison;
    struct sample samples[3] = {candidate->sample, candidate->sample, candidate->sample};
    struct test_case parent = corpus_case(&comparison->search->corpus, candidate->entry);
    unsigned hunches = 0;

    if (!parent.input.size)
        return 0;

    struct growth growth = growth_choose(&comparison->rng, parent.input);

    case_assign(&slowdown->grown, parent);
    for (uint32_t copies = FIRST_COPIES;
         growth_apply(&growth, parent.input, copies, GROWN_SIZE_LIMIT, &slowdown->grown.input);
         copies *= STEP_FACTOR) {
        samples[1] = samples[2];
        samples[2].copies = copies;

        int measured = measure(slowdown, case_view(&slowdown->grown), false, &samples[2], error);

        if (measured <= 0)
            return measured < 0 ? -1 : examine_failure(slowdown, error);

        bool goes_on = comparison->pair.head.run.outcome != OUTCOME_TIMEOUT &&
                       (copies == FIRST_COPIES || is_promising(slowdown, samples, &hunches));

        if (copies > FIRST_COPIES && tenfold_kind(&samples[2]) != COST_KINDS) {
            if (judge_growth(slowdown, samples, error) < 0)
                return -1;
            /* While the stack grows, a crash may be a few steps away. */
            goes_on &= (hunches & HUNCH_DEEPER) != 0;
        }
        if (!goes_on)
            break;
    }
    return 0;
}

static int measure_entry(struct slowdown *slowdown, struct error *error)
{
    struct comparison *comparison = &slowdown->comparison;
    struct candidate candidate = {.entry = slowdown->next_entry++};
    struct test_case test = corpus_case(&comparison->search->corpus, candidate.entry);
    int measured = measure(slowdown, test, false, &candidate.sample, error);

    if (measured <= 0 || !blame_follow(&comparison->blame, comparison->pair.head.executor))
        return measured;
    comparison_count(comparison, test);
    if (test.input.size)
        array_push(&slowdown->candidates, candidate);

    enum cost_kind kind = tenfold_kind(&candidate.sample);

    if (kind == COST_KINDS || is_reported(slowdown))
        return 0;
    return judge(slowdown, test, kind, (struct trend){0}, true, error);
}

/* How much more the head does, for each byte: growing a short input is quick, and hits the spot. */
static double promise(const struct candidate *candidate)
{
    const struct sample *sample = &candidate->sample;

    return (added(&sample->head, &sample->base, COST_BRANCHES) + 1) / (double)sample->size;
}

static const struct candidate *draw_candidate(struct slowdown *slowdown)
{
    struct rng *rng = &slowdown->comparison.rng;
    const struct candidate *best = NULL;

    /* The shortest inputs lack most syntax, so half of the draws favour none. */
    for (uint32_t left = rng_one_in(rng, 2) ? 1 : 2U << rng_below(rng, 4); left; left--) {
        const struct candidate *one =
            &slowdown->candidates.items[rng_below(rng, slowdown->candidates.count)];

        if (!best || promise(one) > promise(best))
            best = one;
    }
    return best;
}

/* Entries may come faster than they can be measured, so they do not get every step. */
static int step(void *self, struct error *error)
{
    struct slowdown *slowdown = self;
    struct comparison *comparison = &slowdown->comparison;
    bool can_grow =
        slowdown->candidates.count && !(comparison->is_last && slowdown->trials >= LEAST_TRIALS);

    if (slowdown->next_entry < comparison->search->corpus.entries.count &&
        !(can_grow && rng_one_in(&comparison->rng, 2)))
        return measure_entry(slowdown, error) < 0 ? -1 : 1;
    if (!can_grow)
        return 0;
    slowdown->trials++;
    return grow(slowdown, draw_candidate(slowdown), error) < 0 ? -1 : 1;
}

static int recheck(void *self, struct test_case test, struct error *error)
{
    struct sample sample;
    int measured = measure(self, test, false, &sample, error);

    if (measured <= 0 || tenfold_kind(&sample) == COST_KINDS)
        return MIN(measured, 0);
    return judge(self, test, tenfold_kind(&sample), (struct trend){0}, false, error);
}

static int slowdown_open(void *self, struct error *error)
{
    struct slowdown *slowdown = self;

    (void)error;
    slowdown->hunches = memory_zeroed(COUNTER_LIMIT, sizeof *slowdown->hunches);
    return 0;
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    static const struct comparison_method method = {DIFFERENCE_SLOWDOWN, slowdown_open, recheck,
                                                    step};
    struct slowdown *slowdown = self;

    return comparison_catch_up(&slowdown->comparison, &method, self, confirmer, is_last, harmless,
                               error);
}

const struct oracle oracle_slowdown = {
    .size = sizeof(struct slowdown),
    .close = slowdown_close,
    .catch_up = catch_up,
};
