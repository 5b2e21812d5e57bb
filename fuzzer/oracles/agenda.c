#include "fuzzer/oracles/agenda.h"

#include <stdlib.h>

#include "graph/distance.h"
#include "patchmap/marks/marks.h"

enum {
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
    agenda->check = check;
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

int agenda_begin_step(struct agenda *agenda, struct confirmer *confirmer, bool is_last,
                      struct error *error)
{
    const struct search *search = confirmer->search;

    if (!allowance_begin_step(&confirmer->allowance, search, agenda->check,
                              is_last ? AT_END : BETWEEN_TURNS))
        return 0;
    if (agenda->module_count != search->target->program.modules.count &&
        find_change(agenda, search, error) < 0)
        return -1;
    agenda->bugs_at_start = confirmer->bugs.count;
    return 1;
}

void agenda_end_step(const struct agenda *agenda, struct confirmer *confirmer, uint32_t runs)
{
    if (!runs)
        allowance_note_no_work(&confirmer->allowance, agenda->check);
    else if (confirmer->bugs.count == agenda->bugs_at_start)
        allowance_charge(&confirmer->allowance, confirmer->search, agenda->check, runs);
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
