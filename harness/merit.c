/* How functions are ranked before their trial, and candidates after it. */
#include <stdlib.h>
#include <string.h>

#include "harness/drafter.h"

enum {
    CHANGED_BLOCK_WEIGHT = 20,
    NEW_WAY_TO_CHANGE = 1000,
};

static int by_rank(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;

    return ORDER(b->rank, a->rank) ?: ORDER(a->function, b->function);
}

void ranking_finish(ranking *functions, uint32_t limit)
{
    array_sort(functions, by_rank);
    functions->count = MIN(functions->count, limit);
}

static bool is_entered(const struct drafter *drafter, const struct map_function *function)
{
    range_each(block, function->blocks)
        if (drafter->is_covered[block])
            return true;
    return false;
}

uint32_t unentered_blocks(const struct drafter *drafter, const struct function *function)
{
    const struct map *map = api_map(&drafter->api);
    uint32_t blocks = 0;

    for (uint32_t i = 0; i < function->direct_count; i++) {
        const struct map_function *reached = &map->functions.items[function->reach.items[i]];

        blocks += is_entered(drafter, reached) ? 0 : reached->blocks.count;
    }
    return blocks;
}

uint64_t promise_of(const struct drafter *drafter, const struct function *function)
{
    uint64_t size = 10 + unentered_blocks(drafter, function) + function->blocks / 16;

    return size * (2 + MIN(function->mentions.count, 4U)) * (function->changes ? 100 : 1) *
           (function->changes_directly ? 100 : 1);
}

void add_candidates(const struct drafter *drafter, const struct scenario *scenario,
                    const struct function *function, enum part part, uint32_t limit,
                    candidate_array *candidates)
{
    proposal_array proposals = {0};

    propose(&drafter->api, scenario, function, part, limit, &proposals);
    array_each(proposal, &proposals) {
        struct candidate candidate = {.scenario = *scenario, .proposal = *proposal};

        if (proposal_apply(&drafter->api, proposal, &candidate.scenario))
            array_push(candidates, candidate);
    }
    array_free(&proposals);
}

/* Whether it calls a changed function by name, through others, as nothing in the draft does yet. */
static bool opens_way_to_change(const struct drafter *drafter, const struct function *function)
{
    uint64_t known = 0;

    array_each(scenario, &drafter->scenarios)
        calls_each(call, scenario)
            known |= call->function->changes_directly;
    return function->changes_directly & ~known;
}

/* How many samples got as far as the call: its new blocks that run most often are run by all. */
static uint32_t samples_reaching(const struct drafter *drafter, const struct candidate *candidate)
{
    uint32_t most = 0;

    array_each(hit, &candidate->hits)
        if (!drafter->is_covered[hit->block])
            most = MAX(most, hit->samples);
    return most;
}

uint32_t coverage_gain(const struct drafter *drafter, const struct candidate *candidate)
{
    uint32_t always = samples_reaching(drafter, candidate), gain = 0;

    array_each(hit, &candidate->hits)
        gain += !drafter->is_covered[hit->block] && hit->samples < always;
    return gain;
}

uint32_t gain_of(const struct drafter *drafter, const struct candidate *candidate)
{
    const struct map *map = api_map(&drafter->api);
    uint32_t gain = coverage_gain(drafter, candidate);

    array_each(hit, &candidate->hits)
        if (!drafter->is_covered[hit->block] &&
            drafter->api.is_changed[map->blocks.items[hit->block].function])
            gain += CHANGED_BLOCK_WEIGHT;
    if (opens_way_to_change(drafter, candidate->proposal.function))
        gain += NEW_WAY_TO_CHANGE;
    return candidate->blame <= BLAME_LIBRARY ? gain : (gain + 3) / 4;
}

/*
 * A candidate may fail in changed code, or on an old bug, which unlike misuse spares most inputs.
 * An entry is worth more than a step, so it is kept in doubt too, if the deepest input passes.
 */
static bool is_sound(const struct drafter *drafter, const struct candidate *candidate)
{
    uint32_t failures = (uint32_t)__builtin_popcountll(candidate->failed);

    if (!candidate->was_run || candidate->blame >= BLAME_DRAFT)
        return false;
    if (candidate->blame < BLAME_LIBRARY)
        return true;
    if (candidate->is_cut_short || 3 * failures > samples_reaching(drafter, candidate))
        return false;
    return candidate->blame == BLAME_LIBRARY ||
           (candidate->proposal.part != AS_STEP && !candidate->fails_on_deepest);
}

/* The earlier of two is the likelier use, so the later has to be clearly better. */
static bool is_better(const struct drafter *drafter, const struct candidate *later,
                      const struct candidate *earlier)
{
    enum blame later_blame = MAX(later->blame, BLAME_CHANGE);
    enum blame earlier_blame = MAX(earlier->blame, BLAME_CHANGE);

    if (later_blame != earlier_blame)
        return later_blame < earlier_blame;
    if (later->proposal.part == AS_STEP)
        return gain_of(drafter, later) > gain_of(drafter, earlier) * 9 / 8;
    /* Coverage alone would favour a release that is wrong, but harmless on these samples. */
    return gain_of(drafter, later) > gain_of(drafter, earlier) * 17 / 16 + 2;
}

/* An object from another constructor may lead to other code, as a parser with namespaces does. */
static bool are_alternatives(const struct candidate *a, const struct candidate *b)
{
    return a->proposal.function == b->proposal.function && a->parent == b->parent &&
           a->scenario.calls[0].function == b->scenario.calls[0].function;
}

static struct candidate *find_rival(const candidate_array *candidates, uint32_t count,
                                    const struct candidate *candidate)
{
    for (uint32_t i = 0; i < count; i++)
        if (are_alternatives(&candidates->items[i], candidate))
            return &candidates->items[i];
    return NULL;
}

int try_candidates(struct drafter *drafter, candidate_array *candidates, struct error *error)
{
    uint32_t kept = 0;

    if (trial_run(&drafter->workshop, &drafter->api, &drafter->samples, false, candidates, error) <
        0)
        return -1;
    for (uint32_t i = 0; i < candidates->count; i++) {
        struct candidate candidate = candidates->items[i];
        struct candidate *rival = find_rival(candidates, kept, &candidate);
        const struct function *function = candidate.proposal.function;

        if (!is_sound(drafter, &candidate)) {
            if (*candidate.trouble && !drafter->reasons[function - drafter->api.functions.items])
                note_reason(drafter, function,
                            string_format("its trial ended in %s", candidate.trouble));
            array_free(&candidate.hits);
        } else if (!rival) {
            note_reason(drafter, function,
                        string_copy("adds too little that depends on the input"));
            candidates->items[kept++] = candidate;
        } else if (is_better(drafter, &candidate, rival)) {
            array_free(&rival->hits);
            *rival = candidate;
        } else {
            array_free(&candidate.hits);
        }
    }
    candidates->count = kept;
    return 0;
}

void cover(struct drafter *drafter, uint32_t block)
{
    drafter->covered += !drafter->is_covered[block];
    drafter->is_covered[block] = true;
}

void uncover_all(struct drafter *drafter)
{
    memset(drafter->is_covered, 0, api_map(&drafter->api)->blocks.count);
    drafter->covered = 0;
}

void note_reason(struct drafter *drafter, const struct function *function, char *reason)
{
    char **place = &drafter->reasons[function - drafter->api.functions.items];

    free(*place);
    *place = reason;
}

bool draft_calls(const struct drafter *drafter, const struct function *function)
{
    array_each(scenario, &drafter->scenarios)
        calls_each(call, scenario)
            if (call->function == function || call->release == function ||
                scenario->initializer == function)
                return true;
    return false;
}
