/* Finding the functions that take the input, and choosing a few that together cover the most. */
#include <stdlib.h>

#include "harness/drafter.h"
#include "harness/lifetimes.h"
#include "harness/names.h"

enum {
    ENTRY_LIMIT = 32,
    FEEDER_LIMIT = 5,
    DRIVER_LIMIT = 8,
    WAYS_OF_ENTRY = 6,
    WAYS_OF_DRIVER = 3,
    SCENARIO_LIMIT = 5,
    WORKING_GAIN = 60, /* an entry that covers this much has read the input itself */
};

static bool takes(const struct function *function, enum purpose purpose)
{
    parameters_each(parameter, function)
        if (parameter->purpose == purpose)
            return true;
    return false;
}

/* Whether it only tells an object where the input is, and leaves the work to a later call. */
static bool looks_like_feeder(const struct function *function)
{
    return takes(function, FOR_HANDLE) && function->type->target->kind != TYPE_POINTER &&
           name_has(function->name, "input source src io") &&
           !name_has(function->name, "output write dest");
}

static void rank_entries(const struct drafter *drafter, ranking *entries)
{
    array_each(function, &drafter->api.functions) {
        if (function->obstacle || !function_takes_input(function) || function_releases(function))
            continue;

        uint64_t rank =
            promise_of(drafter, function) * (takes(function, FOR_BYTES) ? 4 : 1) *
            (looks_like_feeder(function) ? 1000 : 1) *
            (name_has(function->name, "parse read load decode open decompress") ? 4 : 1);

        array_push(entries, {function, rank});
    }
    ranking_finish(entries, NONE);
}

static int try_entries(struct drafter *drafter, candidate_array *candidates, struct error *error)
{
    static const struct scenario empty;
    ranking entries = {0};
    uint32_t count = 0;

    rank_entries(drafter, &entries);
    for (uint32_t i = 0; i < entries.count && count < ENTRY_LIMIT; i++) {
        uint32_t before = candidates->count;

        add_candidates(drafter, &empty, entries.items[i].function, AS_ENTRY, WAYS_OF_ENTRY,
                       candidates);
        count += candidates->count > before;
    }
    array_free(&entries);
    if (count)
        progress(drafter, "trying %u ways to call %u function%s with the input", candidates->count,
                 count, count == 1 ? "" : "s");
    return try_candidates(drafter, candidates, error);
}

static void add_drivers(const struct drafter *drafter, const struct candidate *entry,
                        uint32_t parent, candidate_array *candidates)
{
    const struct scenario *scenario = &entry->scenario;
    uint32_t first = candidates->count;
    ranking drivers = {0};

    array_each(function, &drafter->api.functions) {
        if (function->obstacle || function_releases(function) || function_sets_option(function) ||
            function == entry->proposal.function || takes(function, FOR_BYTES) ||
            !function->parameter_count ||
            !scenario_maker(scenario, scenario->count, type_handle(function->parameters[0].type)) ||
            !name_has(function->name, "parse read load decode decompress next scan slurp run"))
            continue;
        array_push(&drivers, {function, promise_of(drafter, function)});
    }
    ranking_finish(&drivers, DRIVER_LIMIT);
    array_each(driver, &drivers)
        add_candidates(drafter, scenario, driver->function, AS_DRIVER, WAYS_OF_DRIVER, candidates);
    for (uint32_t i = first; i < candidates->count; i++)
        candidates->items[i].parent = parent;
    array_free(&drivers);
}

/* An entry that leaves an object may need a second call before the library reads the input. */
static int try_drivers(struct drafter *drafter, candidate_array *entries, struct error *error)
{
    candidate_array driven = {0};
    uint32_t feeders = 0;

    for (uint32_t i = 0; i < entries->count && feeders < FEEDER_LIMIT; i++) {
        const struct function *function = entries->items[i].proposal.function;
        uint32_t before = driven.count;

        if (coverage_gain(drafter, &entries->items[i]) >= WORKING_GAIN)
            continue;
        if (looks_like_feeder(function) || takes(function, FOR_STREAM) ||
            takes(function, FOR_READER) ||
            name_has(function->name, "open create new init begin reader buffer memory"))
            add_drivers(drafter, &entries->items[i], i, &driven);
        feeders += driven.count > before;
    }

    int status = try_candidates(drafter, &driven, error);

    array_each(candidate, &driven)
        array_push(entries, *candidate);
    array_free(&driven);
    return status;
}

/* Code behind a signature that no sample has counts for a little, since fuzzing will get there. */
static uint32_t worth_of(const struct drafter *drafter, const struct candidate *candidate)
{
    uint32_t gain = gain_of(drafter, candidate);
    uint32_t hidden = unentered_blocks(drafter, candidate->proposal.function);
    uint32_t worth = gain + MIN(hidden / 8, 4 * gain);
    bool is_exact = false, needs_file = false;

    /* Only a buffer with a length shows a read just past the input, and it is the fastest form. */
    calls_each(call, &candidate->scenario) {
        is_exact |= takes(call->function, FOR_BYTES);
        needs_file |= call->function->opens_files || takes(call->function, FOR_DESCRIPTOR);
    }
    return worth + is_exact * (worth / 8 + (worth > 0)) - needs_file * (worth / 16);
}

static void take_best(struct drafter *drafter, candidate_array *candidates)
{
    while (drafter->scenarios.count < SCENARIO_LIMIT) {
        struct candidate *best = NULL;
        uint32_t most = drafter->scenarios.count ? 2 + drafter->covered / 16 : 0;

        array_each(candidate, candidates) {
            uint32_t worth = candidate->was_run ? worth_of(drafter, candidate) : 0;

            if (worth > most) {
                most = worth;
                best = candidate;
            }
        }
        if (!best)
            return;
        array_push(&drafter->scenarios, best->scenario);
        array_each(hit, &best->hits)
            cover(drafter, hit->block);
        best->was_run = false;
    }
}

int choose_entries(struct drafter *drafter, struct error *error)
{
    candidate_array candidates = {0};

    drafter->scenarios.count = 0;
    string_array_free(&drafter->faults);
    uncover_all(drafter);

    bool failed = try_entries(drafter, &candidates, error) < 0 ||
                  try_drivers(drafter, &candidates, error) < 0;

    if (!failed)
        take_best(drafter, &candidates);
    candidates_free(&candidates);
    return failed ? -1 : 0;
}
