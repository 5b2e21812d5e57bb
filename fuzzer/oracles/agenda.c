#include "fuzzer/oracles/agenda.h"

#include <stdlib.h>

#include "graph/distance.h"
#include "patchmap/marks/marks.h"

/* A short campaign has little time to share, so a check gets some at its start and at its end. */
#define HEAD_START (100 * MILLISECOND)
#define OVERTIME SECOND

enum {
    SHARE = 25, /* the campaign is this many times as long as one oracle's checks */
    /* The same two, where runs are counted. */
    HEAD_START_RUNS = 32 * RUNS_PER_CHECK,
    OVERTIME_RUNS = 256 * RUNS_PER_CHECK,

    TAKEN = UNREACHABLE,
    FARTHEST = TAKEN - 1,
};

void agenda_free(struct agenda *agenda)
{
    array_free(&agenda->changed);
    array_free(&agenda->waiting);
    free(agenda->distances);
}

bool agenda_is_on(struct agenda *agenda, const struct search *search, enum costly_check check)
{
    if (!(search->options->checks & check))
        return false;
    if (search->target->trace == TRACE_PLUGIN)
        return true;
    if (!agenda->has_explained)
        notice(&search->options->target.notices,
               "--check %s is left out, since %s was not built with gimlet-cc",
               check == CHECK_INJECTED ? "injected" : "uninitialized",
               search->options->target.argv[0]);
    agenda->has_explained = true;
    return false;
}

/* Again whenever the program loads another library, since the change may lie there. */
static int find_change(struct agenda *agenda, const struct search *search, struct error *error)
{
    const struct program *program = &search->target->program;
    index_array *changed = &agenda->changed;

    agenda->module_count = program->modules.count;
    changed->count = 0;
    if (marks_find(search->options->change, program, changed, error) < 0)
        return -1;
    free(agenda->distances);
    agenda->distances =
        changed->count ? distances_to(program, (struct indexes){changed->items, changed->count})
                       : NULL;
    return 0;
}

static bool has_time(struct agenda *agenda, const struct search *search, bool is_last)
{
    bool counts = search_counts_runs(search);
    uint64_t spent = counts ? agenda->runs_spent : agenda->time_spent;

    if (search_is_cut_short(search))
        return false;
    if (!is_last)
        return counts ? spent < HEAD_START_RUNS + search_runs(search) / SHARE
                      : spent < HEAD_START + (clock_now() - search->started) / SHARE &&
                            !search_is_over(search);
    if (!agenda->end_of_overtime)
        agenda->end_of_overtime = spent + (counts ? OVERTIME_RUNS : OVERTIME);
    return spent < agenda->end_of_overtime;
}

int agenda_begin_step(struct agenda *agenda, const struct confirmer *confirmer, bool is_last,
                      struct error *error)
{
    const struct search *search = confirmer->search;

    if (!has_time(agenda, search, is_last))
        return 0;
    if (agenda->module_count != search->target->program.modules.count &&
        find_change(agenda, search, error) < 0)
        return -1;
    agenda->step_start = clock_now();
    agenda->bugs_at_start = confirmer->bugs.count;
    return 1;
}

void agenda_end_step(struct agenda *agenda, const struct confirmer *confirmer, uint32_t runs)
{
    if (confirmer->bugs.count != agenda->bugs_at_start)
        return;
    agenda->time_spent += clock_now() - agenda->step_start;
    agenda->runs_spent += runs;
}

/* An entry is known by the features for which it is top-rated. */
static void rank_by_features(struct agenda *agenda, const struct search *search,
                             enum seen_map seen_map)
{
    array_each(feature, &search->corpus.rated[seen_map]) {
        uint32_t block = program_block_of(&search->target->program, FEATURE_SLOT(*feature));
        uint32_t entry = corpus_top_rated(&search->corpus, seen_map, *feature);

        if (block != NONE && entry != NONE && agenda->waiting.items[entry] != TAKEN)
            agenda->waiting.items[entry] =
                (uint16_t)MIN(agenda->waiting.items[entry], agenda->distances[block]);
    }
}

static void admit_new_entries(struct agenda *agenda, const struct search *search)
{
    const struct corpus *corpus = &search->corpus;

    if (agenda->waiting.count == corpus->entries.count)
        return;
    for (uint32_t entry = agenda->waiting.count; entry < corpus->entries.count; entry++)
        array_push(&agenda->waiting,
                   corpus->entries.items[entry].seen_map == SEEN_TARGETED ? 1 : FARTHEST);
    for (int seen_map = 0; agenda->distances && seen_map < SEEN_MAPS; seen_map++)
        rank_by_features(agenda, search, seen_map);
}

uint32_t agenda_take(struct agenda *agenda, const struct search *search)
{
    uint32_t best = NONE;
    uint16_t least = TAKEN;

    admit_new_entries(agenda, search);
    for (uint32_t entry = 0; entry < agenda->waiting.count; entry++)
        if (agenda->waiting.items[entry] < least)
            least = agenda->waiting.items[best = entry];
    if (best != NONE)
        agenda->waiting.items[best] = TAKEN;
    return best;
}
