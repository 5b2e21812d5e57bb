#include "fuzzer/search/states.h"

#include <stdlib.h>

#include "fuzzer/exec/probing.h"

enum {
    /* The channel may keep as many inputs as all the others, and at least this many. */
    LEAST_BUDGET = 512,
    /*
     * A block loses an invariant after this many inputs over the cube of those in play. So five can
     * go through all their sets, while forty are thinned out at once.
     */
    QUOTA = 8192,
    RUNS_PER_RARE_FLIP = 32,
    MUCH_RARER = 4,
    /* A state that does not repeat costs no input, but a whole slot. */
    COST_OF_UNSTABLE = 8,
    /* Larger sets are mostly one oddity that several invariants see. */
    TELLING_DEPTH = 6,
    /* A block whose hook fires more often than this in the mean run is slowing the search. */
    MOST_FIRINGS = 4,
    FIRST_REVIEW = 1 << 12, /* in runs */
    LONGEST_REVIEW = 1 << 20,
};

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
    struct probe_orders *orders;
    ARRAY(struct account) accounts; /* by block */
    index_array violators;          /* by invariant */
    index_array parent_blocks;      /* those with something in `inherited` */
    ARRAY(struct known_state) known;
    struct state_figures figures;
    uint64_t runs;
    uint64_t last_review, review_period; /* in runs */
};

#define reports_each(block, states)                                                                \
    for (uint32_t cursor_ = 0, block;                                                              \
         (block = probing_next_report(executor_results((states)->executor), (states)->checks,      \
                                      &cursor_)) != NONE;)

static const struct block_report *report_of(const struct states *states, uint32_t block)
{
    return &executor_results(states->executor)->probes.blocks[block];
}

static struct range invariants_of(const struct states *states, uint32_t block)
{
    return states->checks->blocks.items[block].invariants;
}

struct states *states_create(const struct program *program, struct executor *executor, bool is_on)
{
    struct states *states = memory_zeroed(1, sizeof *states);

    *states = (struct states){&program->probes.checks, executor, &executor_orders(executor)->probes,
                              .review_period = FIRST_REVIEW};
    states->orders->least_depth = 1;
    executor_orders(executor)->setup.probes.probing = is_on ? PROBING_STATES : PROBING_OFF;
    return states;
}

void states_warn_if_idle(const struct states *states, const struct target_options *options)
{
    if (states->checks->functions.count && !states->checks->all.count)
        notice(&options->notices,
               "%s was built with an invariant file, but none of it applies\n"
               "Mine again, with a learning build of the same sources and flags.",
               options->argv[0]);
}

void states_free(struct states *states)
{
    if (!states)
        return;
    array_free(&states->accounts);
    array_free(&states->violators);
    array_free(&states->parent_blocks);
    array_free(&states->known);
    free(states);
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
        !(states->orders->retired[block] & bit) && !states->checks->all.items[invariant].reused;
    states->orders->retired[block] |= bit;
    states->accounts.items[block].in_play &= ~bit;
}

static void silence_busy_blocks(struct states *states)
{
    for (uint32_t block = 0; block < states->accounts.count; block++) {
        struct account *account = &states->accounts.items[block];

        if (account->firings > MOST_FIRINGS * (states->runs - states->last_review)) {
            range_each(invariant, invariants_of(states, block))
                retire(states, block, invariant);
            executor_orders(states->executor)->setup.probes.silenced[block] = true;
            executor_stop(states->executor);
        }
        account->firings = 0;
    }
}

void states_note_order(struct states *states, uint32_t runs)
{
    follow_program(states);
    reports_each(block, states)
        states->accounts.items[block].firings += report_of(states, block)->hits;
    states->runs += runs;
    if (states->runs < states->last_review + states->review_period)
        return;
    silence_busy_blocks(states);
    states->last_review = states->runs;
    states->review_period = MIN(2 * states->review_period, (uint64_t)LONGEST_REVIEW);
}

void states_note_parent(struct states *states)
{
    array_each(block, &states->parent_blocks)
        states->orders->inherited[*block] = 0;
    states->parent_blocks.count = 0;
    reports_each(block, states) {
        states->orders->inherited[block] = report_of(states, block)->violated;
        array_push(&states->parent_blocks, block);
    }
}

/* Returns false for a feature of another channel, or if the target has overwritten its origin. */
static bool find_origin(const struct states *states, uint32_t feature, struct state_origin *origin)
{
    uint32_t state = feature - FEATURE(STATE_SLOT_FIRST, 0);

    if (state >= STATE_LIMIT)
        return false;
    *origin = executor_results(states->executor)->probes.origins[state];
    if (origin->block >= states->accounts.count)
        return false;
    origin->set &= formula_set_of_all(invariants_of(states, origin->block).count);
    return true;
}

static uint32_t noisiest(const struct states *states, uint32_t block)
{
    const uint32_t *flips = executor_results(states->executor)->flips;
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
    const uint32_t *flips = executor_results(states->executor)->flips;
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

    account->in_play |= origin.set & ~states->orders->retired[origin.block];
    account->cost += inputs;

    float count = (float)__builtin_popcountll(account->in_play);

    if (account->cost * count * count * count < QUOTA)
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
    uint32_t budget = MAX(other_inputs, (uint32_t)LEAST_BUDGET);
    uint32_t left = budget - MIN(states->figures.inputs, budget);

    states->orders->least_depth =
        left ? 32 - (uint32_t)__builtin_clz(budget / left) : BLOCK_FORMULA_LIMIT + 1;
}

static void count_violators(struct states *states)
{
    reports_each(block, states) {
        struct range invariants = invariants_of(states, block);

        range_each(i, invariants)
            if (report_of(states, block)->violated >> (i - invariants.first) & 1)
                states->figures.violated +=
                    !states->violators.items[i]++ && !states->checks->all.items[i].reused;
    }
}

void states_note_kept(struct states *states, const struct corpus *corpus, const struct trace *trace)
{
    ARRAY(struct state_origin) news = {0};
    struct state_origin origin;
    bool has_other_news = false;

    count_violators(states);
    array_each(feature, &trace->features) {
        if (corpus_has_seen(corpus, trace->plane, *feature))
            continue;
        if (!find_origin(states, *feature, &origin)) {
            has_other_news = true;
            continue;
        }
        array_push(&news, origin);
        if (!corpus_has_seen(corpus, PLANE_ALL, *feature))
            array_push(&states->known, {*feature, origin});
    }
    array_each(fresh, &news)
        charge(states, *fresh, has_other_news ? 0 : 1 / (float)news.count);
    states->figures.inputs += news.count && !has_other_news;
    states->figures.states = states->known.count;
    set_least_depth(states, corpus->entries.count + 1 - states->figures.inputs);
    array_free(&news);
}

void states_note_unstable(struct states *states, uint32_t feature)
{
    struct state_origin origin;

    if (find_origin(states, feature, &origin))
        charge(states, origin, COST_OF_UNSTABLE);
}

/* The more that is unusual at once, the further an input has come. */
void states_weigh(const struct states *states, const struct corpus *corpus, struct lottery *lottery)
{
    if (!states->known.count)
        return;
    lottery_open(lottery, corpus);
    array_each(state, &states->known) {
        uint64_t set = state->origin.set & ~states->orders->retired[state->origin.block];
        double depth = MIN(__builtin_popcountll(set), TELLING_DEPTH);

        lottery_claim(lottery, corpus_owner(corpus, PLANE_ALL, state->feature),
                      depth * depth * depth * depth);
    }
    lottery_close(lottery, corpus);
}

uint32_t states_violators(const struct states *states, uint32_t invariant)
{
    uint32_t block = states->checks->all.items[invariant].block;

    if (executor_orders(states->executor)->setup.probes.silenced[block])
        return NONE;
    return invariant < states->violators.count ? states->violators.items[invariant] : 0;
}

struct state_figures states_figures(const struct states *states)
{
    return states->figures;
}
