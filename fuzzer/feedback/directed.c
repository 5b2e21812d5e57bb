/* Keeps the aim in step with the change, the program and the executor. */
#include <stdlib.h>

#include "fuzzer/exec/guidance.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/feedback/aim.h"
#include "fuzzer/feedback/feedback.h"
#include "patchmap/marks/marks.h"

/* What the latest turns of one kind have done for the aim. */
struct yield {
    double finds, turns;
};

struct directed {
    struct aim *aim; /* NULL while there is no target */
    bool steers;     /* otherwise the aim only keeps the figures */
    bool uses_distances;
    uint32_t module_count;
    uint64_t due; /* in runs */
    index_array filter;
    index_array leaders; /* entries that came nearer than any before, and have had no turn */
    bool has_advanced;   /* since the last input was kept */
    struct yield aimed, unaimed;
    struct yield *current; /* one of those, once a turn has been drawn */
};

static void directed_close(void *self)
{
    struct directed *directed = self;

    aim_free(directed->aim);
    array_free(&directed->filter);
    array_free(&directed->leaders);
}

static bool arm(const void *self, const struct site *site, struct arm *arm)
{
    const struct directed *directed = self;

    return directed->steers && directed->uses_distances && aim_arm(directed->aim, site, arm);
}

static bool cares_for(const void *self, uint32_t hook)
{
    const struct directed *directed = self;

    return directed->steers && aim_cares_for(directed->aim, hook);
}

static void take_aim(struct directed *directed, struct search *search, const index_array *targets)
{
    static const uint8_t weights[][2] = {
        [AIM_MARKING_2] = {2, 1},
        [AIM_MARKING_8] = {8, 1},
        [AIM_REVERSE_MARKING] = {1, 2},
    };
    enum aim_method method = search->options->aim_method;
    index_array startup = {0};

    aim_free(directed->aim);
    directed->aim = aim_create(&search->target->program, &search->corpus,
                               (struct indexes){targets->items, targets->count},
                               search_uses(search, "risk") ? RISKIEST_TARGETS : NONE);
    directed->steers = method == AIM_GUIDED && search_uses(search, "aiming");
    search->aim = directed->steers ? directed->aim : NULL;
    directed->uses_distances = search_uses(search, "branch-distances");
    directed->due = 0;
    executor_startup_features(search->executor, &startup);
    aim_observe(directed->aim, &startup);
    array_free(&startup);
    executor_watch(search->executor, aim_counters(directed->aim));
    executor_weigh(search->executor, weights[method][0], weights[method][1]);
}

/* Again whenever the program loads another library, since the change may lie there. */
static int find_targets(struct directed *directed, struct search *search, struct error *error)
{
    const struct program *program = &search->target->program;
    index_array targets = {0};
    int status = marks_find(search->options->change, program, &targets, error);

    directed->module_count = program->modules.count;
    if (status == 0 && targets.count)
        take_aim(directed, search, &targets);
    array_free(&targets);
    return status;
}

static int update(void *self, struct search *search, struct error *error)
{
    struct directed *directed = self;
    const struct campaign_options *options = search->options;
    uint64_t runs = search_runs(search);

    if (directed->module_count != search->target->program.modules.count &&
        find_targets(directed, search, error) < 0)
        return -1;
    if (options->change && !directed->aim && search->corpus.entries.count && !directed->due) {
        notice(&options->target.notices, "%s touches no code in %s, so fuzzing goes on unaimed",
               options->change->name, options->target.argv[0]);
        directed->due = UINT64_MAX;
    }
    if (!directed->steers || runs < directed->due)
        return 0;
    directed->due = runs + MIN(runs / 4, (uint64_t)LONGEST_AIM_PERIOD);
    if (aim_update(directed->aim, executor_frequencies(search->executor), &directed->filter))
        executor_stop(search->executor);
    if (search_uses(search, "target-filter"))
        executor_filter(search->executor, &directed->filter);
    return 0;
}

static void note_coverage(void *self, struct search *search, const index_array *features)
{
    struct directed *directed = self;

    if (!directed->aim || !aim_observe(directed->aim, features))
        return;
    search->advances++;
    directed->has_advanced = true;
}

static void note_turn(void *self, struct search *search, uint32_t entry, const struct trace *trace)
{
    (void)self;
    corpus_claim_targeted(&search->corpus, entry, trace);
}

static void weigh(void *self, struct search *search)
{
    struct directed *directed = self;

    if (directed->steers)
        aim_weigh(directed->aim, executor_frequencies(search->executor));
}

static void note_kept(void *self, struct search *search, const struct trace *trace,
                      bool has_new_edge)
{
    struct directed *directed = self;

    if (directed->has_advanced && search_uses(search, "leaders-first"))
        array_push(&directed->leaders, search->corpus.entries.count);
    directed->has_advanced = false;
    if (directed->current)
        directed->current->finds += has_new_edge || trace->seen_map == SEEN_TARGETED;
}

static double yield_rate(struct yield yield)
{
    return (1 + yield.finds) / (1 + yield.turns);
}

/* The way to a target may start from any input, and so may its bug once the aim has run dry. */
static double unaimed_share(const struct directed *directed)
{
    double aimed = yield_rate(directed->aimed), unaimed = yield_rate(directed->unaimed);

    if (!aim_progress(directed->aim).reached)
        return MOST_UNAIMED;
    return MIN(MAX(unaimed / (unaimed + AIM_PREFERENCE * aimed), LEAST_UNAIMED), MOST_UNAIMED);
}

static uint32_t draw(void *self, struct search *search)
{
    struct directed *directed = self;

    if (!directed->steers)
        return NONE;
    if (directed->leaders.count) {
        directed->current = &directed->aimed;
        return directed->leaders.items[--directed->leaders.count];
    }

    uint32_t entry = rng_unit(&search->rng) < unaimed_share(directed)
                         ? NONE
                         : aim_draw(directed->aim, &search->rng);
    struct yield *yield = directed->current = entry == NONE ? &directed->unaimed : &directed->aimed;

    yield->finds *= 1 - 1.0 / AIM_MEMORY;
    yield->turns = yield->turns * (1 - 1.0 / AIM_MEMORY) + 1;
    return entry;
}

static void report(void *self, struct search *search)
{
    struct directed *directed = self;

    search->stats.has_patch = search->options->change || directed->aim;
    search->stats.patch =
        directed->aim ? aim_progress(directed->aim) : (struct aim_progress){.distance = NONE};
}

const struct feedback feedback_directed = {
    .switches = "aiming,branch-distances,target-filter,risk,leaders-first",
    .size = sizeof(struct directed),
    .close = directed_close,
    .arm = arm,
    .cares_for = cares_for,
    .update = update,
    .note_coverage = note_coverage,
    .note_kept = note_kept,
    .note_turn = note_turn,
    .weigh = weigh,
    .draw = draw,
    .report = report,
};
