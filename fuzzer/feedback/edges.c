/* Edge coverage. Entries with a new edge get a turn soon, and those with rare edges get more. */
#include <stdlib.h>

#include "fuzzer/exec/observations.h"
#include "fuzzer/feedback/feedback.h"
#include "fuzzer/feedback/sampler.h"
#include "fuzzer/feedback/stall.h"

enum edge_flag {
    EDGE_COVERED = 1 << 0,
    EDGE_UNSTABLE = 1 << 1,
};

struct edges {
    uint8_t flags[COUNTER_LIMIT];
    /* A warm trap does not show how common its edge is, so under traps the turns count instead. */
    uint32_t estimates[SLOT_LIMIT];
    index_array fresh; /* entries with a new edge that have had no turn */
    uint32_t fresh_taken;
    struct sampler rare;
};

static void edges_close(void *self)
{
    struct edges *edges = self;

    array_free(&edges->fresh);
    sampler_free(&edges->rare);
}

static bool flag(struct edges *edges, const struct search *search, uint32_t feature,
                 enum edge_flag which)
{
    uint32_t slot = FEATURE_SLOT(feature);

    if (program_block_of(&search->target->program, slot) == NONE || edges->flags[slot] & which)
        return false;
    edges->flags[slot] |= (uint8_t)which;
    return true;
}

static void note_coverage(void *self, struct search *search, const index_array *features)
{
    struct stats *stats = &search->stats;
    uint32_t before = stats->edges_covered;

    array_each(feature, features)
        stats->edges_covered += flag(self, search, *feature, EDGE_COVERED);
    if (stats->edges_covered == before)
        return;
    stats->last_edge_seconds = stats->seconds;
    stats->stall.count = 0;
}

static void note_unstable(void *self, struct search *search, uint32_t feature)
{
    search->stats.edges_unstable += flag(self, search, feature, EDGE_UNSTABLE);
}

static void note_kept(void *self, struct search *search, const struct trace *trace,
                      bool has_new_edge)
{
    struct edges *edges = self;
    bool is_slow = trace->duration >= SLOW_MILLISECONDS * MILLISECOND &&
                   (double)trace->duration >= TIMEOUT_IN_RUNS * search->run_time;

    if (has_new_edge && !is_slow && search_uses(search, "fresh-first"))
        array_push(&edges->fresh, search->corpus.entries.count);
}

static void note_turn(void *self, struct search *search, uint32_t entry, const struct trace *trace)
{
    struct edges *edges = self;

    (void)entry;
    if (search->target->trace == TRACE_TRAPS)
        array_each(feature, &trace->features)
            edges->estimates[FEATURE_SLOT(*feature)]++;
}

static void weigh(void *self, struct search *search)
{
    struct edges *edges = self;
    const struct corpus *corpus = &search->corpus;
    bool has_traps = search->target->trace == TRACE_TRAPS,
         uses_rarity = search_uses(search, "rarity");
    const uint32_t *frequencies =
        has_traps ? edges->estimates : executor_frequencies(search->executor);

    sampler_open(&edges->rare, corpus);
    array_each(feature, &corpus->rated[SEEN_ALL])
        if (FEATURE_SLOT(*feature) < COUNTER_LIMIT)
            sampler_add(&edges->rare, corpus_top_rated(corpus, SEEN_ALL, *feature),
                        uses_rarity
                            ? slot_rarity(corpus, frequencies, SEEN_ALL, FEATURE_SLOT(*feature))
                            : 1);
    for (uint32_t i = 0; i < corpus->entries.count; i++) {
        double reach = 1.0 + corpus->entries.items[i].feature_count;

        /* Traps leave too few runs for every input, so effort goes by how far each gets. */
        edges->rare.weights.items[i] *=
            has_traps ? reach * reach * reach * reach : corpus->entries.items[i].favour;
    }
    sampler_close(&edges->rare, corpus);
}

/* Fresh entries go from both ends: the newest lead deeper, and the oldest are the seeds. */
static uint32_t draw(void *self, struct search *search)
{
    struct edges *edges = self;
    index_array *fresh = &edges->fresh;

    if (fresh->count == edges->fresh_taken || !rng_one_in(&search->rng, FRESH_ODDS))
        return sampler_draw(&edges->rare, &search->rng);
    return fresh->items[rng_one_in(&search->rng, 2) ? edges->fresh_taken++ : --fresh->count];
}

static void report(void *self, struct search *search)
{
    struct edges *edges = self;
    struct stats *stats = &search->stats;

    stats->edges_total = search->target->program.edge_count;
    if (stats->stall.edges == stats->edges_covered ||
        !stall_has_begun(stats->seconds - stats->last_edge_seconds,
                         stats->seconds - stats->earlier_seconds))
        return;
    stats->stall.edges = stats->edges_covered;
    stall_explain(&stats->stall, &search->target->program, edges->flags, EDGE_COVERED);
}

const struct feedback feedback_edges = {
    .switches = "rarity,fresh-first",
    .size = sizeof(struct edges),
    .close = edges_close,
    .note_coverage = note_coverage,
    .note_unstable = note_unstable,
    .note_kept = note_kept,
    .note_turn = note_turn,
    .weigh = weigh,
    .draw = draw,
    .report = report,
};
