/* One turn of one entry: study it, try the edits that its comparisons suggest, then mutate it. */
#include "fuzzer/campaign_state.h"

#include <string.h>

#define SHORTEST_TURN (2 * MILLISECOND)
#define LEAST_PATIENCE (20 * MILLISECOND)

enum {
    LEAST_RUNS = 128,   /* of typical length, in a turn */
    COUNTED_RUNS = 256, /* in a turn that is measured in runs */
    LEAST_EDITS = 32,
    USUAL_EDITS = 64,
    MOST_EDITS = 1024,
    TURNS_PER_STUDY = 4,
};

struct turn {
    struct campaign *campaign;
    uint32_t entry;
    struct order order;
    struct orders *orders;
    uint64_t length;
    struct buffer smaller;
};

static uint32_t runs_allowed(const struct campaign *campaign, uint32_t wanted)
{
    uint64_t done = campaign->stats.execs - campaign->stats.earlier_execs;

    return (uint32_t)MIN(wanted,
                         campaign->options.run_limit - MIN(done, campaign->options.run_limit));
}

/* Inputs grow gradually: most turns add little, so that runs stay short and bytes stay meaningful.
 */
static uint32_t size_limit(struct campaign *campaign, uint32_t size)
{
    static const uint32_t growths[] = {16, 32, 64, 64, 128, 256, 1024, INPUT_LIMIT};

    if (campaign->target->greeting.has_custom_mutator)
        return campaign->max_size;
    return MIN(campaign->max_size,
               size + size / 4 + growths[rng_below(&campaign->rng, COUNT_OF(growths))]);
}

/* A mutant that takes far longer than most is stopped early, and goes to the backlog.
 */
static uint64_t patience(const struct campaign *campaign, uint64_t parent_time)
{
    uint64_t limit = target_time_limit(campaign->target);
    uint64_t ample = MAX(LEAST_PATIENCE, MAX(20 * (uint64_t)campaign->run_time, 4 * parent_time));

    return campaign_counts_runs(campaign) && !campaign->stats.failures ? limit : MIN(limit, ample);
}

/* The bytes of `child` from its first difference from `parent` to its last, and a margin. */
static struct range difference(struct bytes parent, struct bytes child)
{
    const size_t margin = 8;
    size_t shorter = MIN(parent.size, child.size), head = 0, tail = 0;

    while (head < shorter && parent.data[head] == child.data[head])
        head++;
    while (tail < shorter - head &&
           parent.data[parent.size - 1 - tail] == child.data[child.size - 1 - tail])
        tail++;
    head -= MIN(head, margin / 2);
    return (struct range){(uint32_t)head, (uint32_t)(child.size - tail + margin - head)};
}

static void note_yield(struct yield *yield, uint32_t runs, bool found)
{
    const double memory = 1 << 16;
    double kept = memory / (memory + runs);

    yield->runs = yield->runs * kept + runs;
    yield->edges = yield->edges * kept + found;
}

/* Edits get as much of a turn as their recent finds, against those of random mutants, have earned.
 */
static uint32_t edit_budget(const struct campaign *campaign)
{
    const struct yield *edits = &campaign->edit_yield, *mutants = &campaign->mutant_yield;
    double lead = (1 + edits->edges) / (MOST_EDITS + edits->runs) /
                  ((1 + mutants->edges) / (MOST_EDITS + mutants->runs));

    return (uint32_t)MIN(MAX(USUAL_EDITS * lead, LEAST_EDITS), MOST_EDITS);
}

/* Returns 1 if the batch ended at an input that was kept. */
static int run_batch(struct turn *turn, struct run *run, struct error *error)
{
    struct campaign *campaign = turn->campaign;
    struct corpus *corpus = &campaign->corpus;

    turn->order.seed = rng_next(&campaign->rng);
    turn->order.watch_leaks =
        target_checks_leaks(campaign->target) && triage_has_time(campaign->triage);
    if (campaign_execute(campaign, &turn->order, run, error) < 0)
        return -1;
    if (run->outcome == OUTCOME_DONE && !run->is_void)
        campaign->run_time += ((double)run->duration / run->runs - campaign->run_time) / 16;
    if (run->smaller.size && (!turn->smaller.size || run->smaller.size < turn->smaller.size))
        buffer_assign(&turn->smaller, run->smaller);

    const struct aim *aim = campaign->schedule.aim;
    uint32_t edges = campaign->stats.edges_covered, advances = aim ? aim_advances(aim) : 0;
    int kept = admit_outcome(campaign, run, error);

    note_yield(turn->order.command == COMMAND_EDIT ? &campaign->edit_yield
                                                   : &campaign->mutant_yield,
               run->runs, campaign->stats.edges_covered > edges);
    if (kept > 0) {
        uint32_t child = corpus->entries.count - 1;

        corpus->entries.items[child].focus =
            difference(turn->order.input, corpus_input(corpus, child));
        corpus->entries.items[child].is_shallow =
            campaign->target->trace == TRACE_TRAPS &&
            corpus->entries.items[child].feature_count < campaign->parent.features.count;
        corpus->entries.items[turn->entry].finds += campaign->stats.edges_covered > edges;
        if (aim && aim_advances(aim) != advances &&
            transplant(campaign, turn->order.input, corpus_input(corpus, child), error) < 0)
            return -1;
    }
    return kept;
}

static int study(struct turn *turn, uint32_t budget, struct error *error)
{
    struct campaign *campaign = turn->campaign;
    struct run run;

    if (executor_run_input(campaign->logger, turn->order.input, &run, error) < 0)
        return -1;
    campaign->stats.execs++;
    /* A run that failed or ran out of time has still logged what came before. */
    if (!run.is_void)
        solver_plan(&campaign->solver,
                    &(struct problem){&executor_results(campaign->logger)->log, turn->order.input,
                                      campaign->max_size, budget},
                    &turn->orders->hints);
    return 0;
}

static bool has_time(const struct turn *turn)
{
    return !campaign_is_over(turn->campaign) &&
           (!turn->order.deadline || clock_now() < turn->order.deadline);
}

static void allow_time(struct turn *turn, uint64_t time)
{
    turn->order.deadline = campaign_counts_runs(turn->campaign) ? 0 : clock_now() + time;
}

static int try_edits(struct turn *turn, struct error *error)
{
    struct campaign *campaign = turn->campaign;
    struct order *order = &turn->order;
    struct run run;

    order->command = COMMAND_EDIT;
    order->max_size = campaign->max_size;
    allow_time(turn, MOST_EDITS / LEAST_RUNS * turn->length);
    for (order->first_edit = 0; has_time(turn); order->first_edit += run.runs) {
        order->runs = runs_allowed(campaign, turn->orders->hints.edit_count - order->first_edit);

        int kept = order->runs ? run_batch(turn, &run, error) : 0;

        if (kept < 0 || !order->runs)
            return kept;
        if (kept)
            solver_reward(&campaign->solver, order->first_edit + run.runs - 1);
        if (run_failed(&run))
            solver_penalize(&campaign->solver, order->first_edit + run.runs - 1);
    }
    solver_forgo(&campaign->solver, order->first_edit);
    return 0;
}

static int try_mutants(struct turn *turn, struct error *error)
{
    struct campaign *campaign = turn->campaign;
    struct order *order = &turn->order;
    struct run run;

    order->command = COMMAND_MUTATE;
    order->max_size = size_limit(campaign, (uint32_t)order->input.size);
    order->runs =
        runs_allowed(campaign, campaign_counts_runs(campaign) ? COUNTED_RUNS : UINT32_MAX);
    allow_time(turn, turn->length);
    for (; order->runs && has_time(turn);
         order->runs = runs_allowed(campaign, order->runs - run.runs))
        if (run_batch(turn, &run, error) < 0)
            return -1;
    return 0;
}

/* The longer input stays in the corpus folder, so nothing that it covered can be lost. */
static int adopt_smaller(struct turn *turn, struct error *error)
{
    struct campaign *campaign = turn->campaign;
    struct bytes smaller = buffer_bytes(&turn->smaller);
    int status = admit_input(campaign, smaller, FROM_MUTATION, error);

    if (status == 0 && campaign->admission.first.features.count &&
        campaign->admission.first.plane == campaign->parent.plane) {
        campaign->corpus.entries.items[turn->entry].focus.count = 0;
        corpus_shorten(&campaign->corpus, turn->entry, smaller, &campaign->admission.first);
    }
    return MIN(status, 0);
}

/* Binary inputs mostly share a layout, so a field that mattered in one is worth trying in all. */
static void borrow_focus(struct turn *turn, struct hints *hints)
{
    const uint32_t widest_field = 16, wanted = 8, draws = 64;
    const struct corpus *corpus = &turn->campaign->corpus;

    for (; hints->focus_count && hints->focus_count < wanted / 4; hints->focus_count++)
        hints->focus[hints->focus_count] = hints->focus[0];
    for (uint32_t i = 0; i < draws && hints->focus_count < wanted; i++) {
        struct range focus =
            corpus->entries.items[rng_below(&turn->campaign->rng, corpus->entries.count)].focus;

        if (focus.count && focus.count <= widest_field && focus.first < turn->order.input.size)
            hints->focus[hints->focus_count++] = focus;
    }
}

static void set_hints(struct turn *turn)
{
    struct campaign *campaign = turn->campaign;
    struct hints *hints = &turn->orders->hints;

    hints->focus[0] = campaign->corpus.entries.items[turn->entry].focus;
    hints->focus_count = hints->focus[0].count != 0;
    hints->is_binary = memchr(turn->order.input.data, 0, turn->order.input.size) != NULL;
    if (hints->is_binary)
        borrow_focus(turn, hints);
    hints->edit_count = turn->orders->keeps.count = hints->tokens.count = 0;
    if (campaign_uses(campaign, TECHNIQUE_CONSTANTS))
        dictionary_suggest(&campaign->dictionary, &campaign->parent.features, &hints->tokens);
    if (campaign_uses(campaign, TECHNIQUE_TRIMMING))
        corpus_list_owned(&campaign->corpus, turn->entry, &campaign->parent, &turn->orders->keeps);
}

static int play(struct turn *turn, struct error *error)
{
    struct campaign *campaign = turn->campaign;
    uint32_t earlier_turns = campaign->corpus.entries.items[turn->entry].turns++;
    uint64_t start = clock_now();

    if (admit_measure(campaign, turn->order.input, &campaign->parent, error) < 0)
        return -1;
    corpus_claim_gated(&campaign->corpus, turn->entry, &campaign->parent);
    turn->order.time_limit = patience(campaign, clock_now() - start);
    schedule_note_turn(&campaign->schedule, &campaign->parent);
    states_note_parent(campaign->states);
    set_hints(turn);

    /* A custom mutator replaces all built-in changes: the harness may rely on what it makes. */
    bool studies = campaign->logger && !campaign->target->greeting.has_custom_mutator &&
                   earlier_turns % TURNS_PER_STUDY == 0;
    bool is_brief =
        studies && !earlier_turns && campaign->corpus.entries.items[turn->entry].is_shallow;

    if (studies && (study(turn, is_brief ? 0 : edit_budget(campaign), error) < 0 ||
                    try_edits(turn, error) < 0))
        return -1;
    if (!is_brief && try_mutants(turn, error) < 0)
        return -1;
    return turn->smaller.size ? adopt_smaller(turn, error) : 0;
}

int turn_take(struct campaign *campaign, uint32_t entry, struct error *error)
{
    struct turn turn = {
        .campaign = campaign,
        .entry = entry,
        .order.input = corpus_input(&campaign->corpus, entry),
        .orders = executor_orders(campaign->fast),
        .length = MAX(SHORTEST_TURN, (uint64_t)(LEAST_RUNS * campaign->run_time)),
    };
    uint64_t start = clock_now(), failures = campaign->stats.failures;
    int status = play(&turn, error);

    /* Time lost to crashes and hangs is charged too, which steers away from known bugs. */
    campaign->corpus.entries.items[entry].spent +=
        (float)(campaign->stats.failures - failures) +
        (campaign_counts_runs(campaign) ? 1 : (float)(clock_now() - start) / (float)turn.length);
    buffer_free(&turn.smaller);
    return status;
}
