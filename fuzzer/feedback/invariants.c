/*
 * Likely invariants. The features are *states*: a set of invariants that fail together in a block,
 * with the way out of the block.
 *
 * There is no end of such sets, so two things limit the inputs that are kept for them. A block that
 * goes on yielding inputs has its noisiest invariant retired: the one that mutations break most
 * often. And there is a budget of inputs, the later parts of which go only to ever larger sets.
 */
#include <stdlib.h>

#include "fuzzer/exec/probing.h"
#include "fuzzer/feedback/feedback.h"
#include "fuzzer/feedback/sampler.h"
#include "fuzzer/triage/violations.h"

struct account {
    uint64_t in_play; /* the invariants that have been in a state, and are not retired */
    uint64_t firings; /* since the last review */
    float cost;       /* in inputs, since the last retirement */
};

struct known_state {
    uint32_t feature;
    struct state_origin origin;
};

struct states {
    const struct invariants *checks;
    struct executor *executor;
    struct probe_requests *requests;
    ARRAY(struct account) accounts; /* by block */
    index_array violators;          /* by invariant: kept inputs, or NONE once it is silenced */
    index_array parent_blocks;      /* those with something in `inherited` */
    ARRAY(struct known_state) known;
    struct state_figures figures;
    struct sampler unusual;
    bool has_started;
    uint64_t runs;
    uint64_t last_review, review_period; /* in runs */
};

static void states_open(void *self, struct search *search)
{
    struct states *states = self;

    *states = (struct states){&search->target->program.probes.checks, search->executor,
                              probing_guidance(search->executor), .review_period = FIRST_REVIEW};
    states->requests->least_depth = 1;
    probing_select(search->executor,
                   search_uses(search, "invariants") ? PROBING_STATES : PROBING_OFF);
}

static void states_close(void *self)
{
    struct states *states = self;

    array_free(&states->accounts);
    array_free(&states->violators);
    array_free(&states->parent_blocks);
    array_free(&states->known);
    sampler_free(&states->unusual);
}

static int update(void *self, struct search *search, struct error *error)
{
    struct states *states = self;

    (void)error;
    if (!states->has_started && states->checks->functions.count && !states->checks->all.count)
        notice(&search->options->target.notices,
               "%s was built with an invariant file, but none of it applies\n"
               "Mine again, with a learning build of the same sources and flags.",
               search->options->target.argv[0]);
    states->has_started = true;
    return 0;
}

static struct range invariants_of(const struct states *states, uint32_t block)
{
    return states->checks->blocks.items[block].invariants;
}

/* Any run may have loaded a library with more checks. */
static void follow_program(struct states *states)
{
    while (states->violators.count < states->checks->all.count) {
        states->figures.invariants += !states->checks->all.items[states->violators.count].reused;
        array_push(&states->violators, 0);
    }
    while (states->accounts.count < states->checks->blocks.count)
        array_push(&states->accounts, {0});
}

static void retire(struct states *states, uint32_t block, uint32_t invariant)
{
    uint64_t bit = UINT64_C(1) << (invariant - invariants_of(states, block).first);

    states->figures.retired +=
        !(states->requests->retired[block] & bit) && !states->checks->all.items[invariant].reused;
    states->requests->retired[block] |= bit;
    states->accounts.items[block].in_play &= ~bit;
}

static void silence_busy_blocks(struct states *states)
{
    for (uint32_t block = 0; block < states->accounts.count; block++) {
        struct account *account = &states->accounts.items[block];

        if (account->firings > MOST_FIRINGS * (states->runs - states->last_review)) {
            range_each(invariant, invariants_of(states, block)) {
                retire(states, block, invariant);
                states->violators.items[invariant] = NONE;
            }
            probing_silence(states->executor, block, true);
            executor_stop(states->executor);
        }
        account->firings = 0;
    }
}

static void note_request(void *self, struct search *search, const struct run *run)
{
    struct states *states = self;

    (void)search;
    follow_program(states);
    reports_each(block, states->executor, states->checks)
        states->accounts.items[block].firings += probing_report(states->executor, block).hits;
    states->runs += run->runs;
    if (states->runs < states->last_review + states->review_period)
        return;
    silence_busy_blocks(states);
    states->last_review = states->runs;
    states->review_period = MIN(2 * states->review_period, (uint64_t)LONGEST_REVIEW);
}

static void note_turn(void *self, struct search *search, uint32_t entry, const struct trace *trace)
{
    struct states *states = self;

    (void)search, (void)entry, (void)trace;
    array_each(block, &states->parent_blocks)
        states->requests->inherited[*block] = 0;
    states->parent_blocks.count = 0;
    reports_each(block, states->executor, states->checks) {
        states->requests->inherited[block] = probing_report(states->executor, block).violated;
        array_push(&states->parent_blocks, block);
    }
}

static uint32_t noisiest(const struct states *states, uint32_t block)
{
    const uint32_t *flips = probing_flips(states->executor);
    uint32_t chosen = NONE;

    for (uint64_t rest = states->accounts.items[block].in_play; rest; rest &= rest - 1) {
        uint32_t invariant = invariants_of(states, block).first + (uint32_t)__builtin_ctzll(rest);

        if (chosen == NONE || flips[invariant] >= flips[chosen])
            chosen = invariant;
    }
    return chosen;
}

/* Invariants that are all seldom broken, and about equally, are the stepping stones themselves. */
static bool is_noisy(const struct states *states, uint32_t block, uint32_t invariant)
{
    const uint32_t *flips = probing_flips(states->executor);
    uint64_t in_play = states->accounts.items[block].in_play;
    int much_rarer = 0;

    for (uint64_t rest = in_play; rest; rest &= rest - 1)
        much_rarer += flips[invariants_of(states, block).first + (uint32_t)__builtin_ctzll(rest)] <
                      flips[invariant] / MUCH_RARER;
    return flips[invariant] > states->runs / RUNS_PER_RARE_FLIP ||
           4 * much_rarer >= __builtin_popcountll(in_play);
}

static void charge(struct states *states, struct state_origin origin, float inputs)
{
    struct account *account = &states->accounts.items[origin.block];

    account->in_play |= origin.set & ~states->requests->retired[origin.block];
    account->cost += inputs;

    float count = (float)__builtin_popcountll(account->in_play);

    if (account->cost * count * count * count < STATE_QUOTA)
        return;

    uint32_t invariant = noisiest(states, origin.block);

    if (!is_noisy(states, origin.block, invariant))
        return;
    account->cost = 0;
    retire(states, origin.block, invariant);
}

/* Each time that what is left of the budget halves, a set needs one more member. */
static void set_least_depth(struct states *states, uint32_t other_inputs)
{
    uint32_t budget = MAX(other_inputs, (uint32_t)LEAST_STATE_BUDGET);
    uint32_t left = budget - MIN(states->figures.inputs, budget);

    states->requests->least_depth =
        left ? 32 - (uint32_t)__builtin_clz(budget / left) : BLOCK_FORMULA_LIMIT + 1;
}

static void count_violators(struct states *states)
{
    reports_each(block, states->executor, states->checks) {
        struct range invariants = invariants_of(states, block);

        range_each(i, invariants)
            if (states->violators.items[i] != NONE &&
                probing_report(states->executor, block).violated >> (i - invariants.first) & 1)
                states->figures.violated +=
                    !states->violators.items[i]++ && !states->checks->all.items[i].reused;
    }
}

static void note_kept(void *self, struct search *search, const struct trace *trace,
                      bool has_new_edge)
{
    struct states *states = self;
    const struct corpus *corpus = &search->corpus;
    ARRAY(struct state_origin) news = {0};
    struct state_origin origin;
    bool has_other_news = false;

    (void)has_new_edge;
    count_violators(states);
    array_each(feature, &trace->features) {
        if (corpus_has_seen(corpus, trace->seen_map, *feature))
            continue;
        if (!probing_origin(states->executor, *feature, &origin)) {
            has_other_news = true;
            continue;
        }
        array_push(&news, origin);
        if (!corpus_has_seen(corpus, SEEN_ALL, *feature))
            array_push(&states->known, {*feature, origin});
    }
    array_each(fresh, &news)
        charge(states, *fresh, has_other_news ? 0 : 1 / (float)news.count);
    states->figures.inputs += news.count && !has_other_news;
    states->figures.states = states->known.count;
    set_least_depth(states, corpus->entries.count + 1 - states->figures.inputs);
    array_free(&news);
}

static void note_unstable(void *self, struct search *search, uint32_t feature)
{
    struct states *states = self;
    struct state_origin origin;

    (void)search;

    if (probing_origin(states->executor, feature, &origin))
        charge(states, origin, COST_OF_UNSTABLE);
}

/* The more that is unusual at once, the further an input has come. */
static void weigh(void *self, struct search *search)
{
    struct states *states = self;
    const struct corpus *corpus = &search->corpus;
    struct sampler *sampler = &states->unusual;

    if (!states->known.count)
        return;
    sampler_open(sampler, corpus);
    array_each(state, &states->known) {
        uint64_t set = state->origin.set & ~states->requests->retired[state->origin.block];
        double depth = MIN(__builtin_popcountll(set), TELLING_DEPTH);

        sampler_add(sampler, corpus_top_rated(corpus, SEEN_ALL, state->feature),
                    depth * depth * depth * depth);
    }
    sampler_close(sampler, corpus);
}

static uint32_t draw(void *self, struct search *search)
{
    struct states *states = self;

    if (!states->unusual.weights.count || !rng_one_in(&search->rng, STATE_ODDS))
        return NONE;
    return sampler_draw(&states->unusual, &search->rng);
}

static void report(void *self, struct search *search)
{
    search->stats.invariants = ((struct states *)self)->figures;
}

static int explain(void *self, struct search *search, struct test_case test, struct buffer *report,
                   struct error *error)
{
    return violations_append_hints(search->target, &((struct states *)self)->violators, test,
                                   report, error);
}

const struct feedback feedback_invariants = {
    .switches = "invariants",
    .size = sizeof(struct states),
    .open = states_open,
    .close = states_close,
    .update = update,
    .note_request = note_request,
    .note_unstable = note_unstable,
    .note_kept = note_kept,
    .note_turn = note_turn,
    .weigh = weigh,
    .draw = draw,
    .report = report,
    .explain = explain,
};
