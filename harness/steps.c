/* Growing a scenario by calls that set options or use results, and taking out those that fail. */
#include <stdlib.h>
#include <string.h>

#include "harness/drafter.h"
#include "harness/lifetimes.h"
#include "harness/names.h"

enum {
    ROUND_LIMIT = 3,
    CONSUMERS_A_ROUND = 32,
    OPTIONS_A_ROUND = 24,
    WAYS_OF_STEP = 3,
    STEP_LIMIT = 14,
    LAST_ROUND_PERCENT = 60,
    LATEST_ROUND_PERCENT = 175,
};

static bool can_follow(const struct scenario *scenario, const struct function *function)
{
    parameters_each(parameter, function)
        if (scenario_maker(scenario, scenario->count, type_handle(parameter->type)))
            return true;
    return false;
}

/* Whether it makes a kind of object that the scenario lacks, and that a way to the change needs. */
static bool paves_way(const struct api *api, const struct scenario *scenario,
                      const struct function *function)
{
    const char *handle = type_handle(function->type->target);

    if (!handle || scenario_maker(scenario, scenario->count, handle))
        return false;
    array_each(user, &api->functions)
        if (user->changes_directly && user->parameter_count &&
            type_handle(user->parameters[0].type) == handle)
            return true;
    return false;
}

static bool gives_output(const struct function *function)
{
    parameters_each(parameter, function)
        if (parameter->purpose == FOR_STREAM ||
            (parameter->purpose == FOR_SPACE && name_has(parameter->name, "out output dst dest")))
            return true;
    return function->type->target->kind == TYPE_POINTER;
}

static uint32_t count_plain_integers(const struct function *function)
{
    uint32_t count = 0;

    parameters_each(parameter, function)
        count += parameter->purpose == FOR_NUMBER && parameter->type->kind == TYPE_INTEGER;
    return count;
}

static bool is_on_topic(const struct api *api, const struct scenario *scenario,
                        const struct function *function)
{
    /* What takes an object apart leaves less for the other steps to see. */
    if (name_has(function->name, "clear reset remove detach unlink deln stop"))
        return function->changes_directly;
    /* Such numbers usually have to agree, with each other or with a buffer. */
    if (function_sets_option(function) && count_plain_integers(function) > 1)
        return function->changes_directly;
    /* An object that was opened for reading is not one to write with. */
    if (name_has(function->name, "write writer rewrite flush put") && !gives_output(function))
        return function->changes_directly;
    /* What changed code builds wrongly often shows only when something reads it through. */
    if (scenario_step(scenario, 0)->function->changes_directly && gives_output(function) &&
        name_has(function->name, "print dump write serialize encode format render string"))
        return true;
    return !api->changes || function->changes || paves_way(api, scenario, function) ||
           (function_sets_option(function) && scenario_changes(scenario));
}

static void gather(struct drafter *drafter, const struct scenario *scenario, bool *is_tried,
                   bool options, candidate_array *candidates)
{
    const struct api *api = &drafter->api;
    ranking functions = {0};

    array_each(function, &api->functions) {
        if (is_tried[function - api->functions.items] || function->obstacle ||
            function_releases(function) || function_sets_option(function) != options ||
            !can_follow(scenario, function) || draft_calls(drafter, function) ||
            !is_on_topic(api, scenario, function))
            continue;
        /* What an option leads to is no measure of the code that it switches on. */
        array_push(&functions,
                   {function, options && !function->changes
                                  ? function->mentions.count + 8 / function->parameter_count
                                  : promise_of(drafter, function)});
    }
    ranking_finish(&functions, options ? OPTIONS_A_ROUND : CONSUMERS_A_ROUND);
    array_each(ranked, &functions) {
        is_tried[ranked->function - api->functions.items] = true;
        add_candidates(drafter, scenario, ranked->function, AS_STEP,
                       ranked->function->changes_directly ? 2 * WAYS_OF_STEP : WAYS_OF_STEP,
                       candidates);
    }
    array_free(&functions);
}

static uint32_t count_steps(const struct scenario *scenario)
{
    uint32_t count = 0;

    calls_each(call, scenario)
        count += call->step && !call->is_constructor;
    return count;
}

static int by_number(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* A step that the library refuses may end the scenario, and lose far more than its own blocks. */
static void drop_spoilers(candidate_array *candidates)
{
    index_array covered = {0};

    array_each(candidate, candidates)
        array_push(&covered, candidate->hits.count);
    array_sort(&covered, by_number);

    uint32_t median = covered.items ? covered.items[covered.count / 2] : 0;

    array_each(candidate, candidates)
        if (function_sets_option(candidate->proposal.function) &&
            !candidate->proposal.function->changes_directly &&
            candidate->hits.count < median * 2 / 3)
            candidate->was_run = false;
    array_free(&covered);
}

/* Returns how many it added. */
static uint32_t take_best(struct drafter *drafter, struct scenario *scenario,
                          candidate_array *candidates)
{
    uint32_t added = 0;

    drop_spoilers(candidates);
    while (count_steps(scenario) < STEP_LIMIT) {
        struct candidate *best = NULL;
        uint32_t most = MIN(drafter->covered / 100, 4 + drafter->covered / 300);

        array_each(candidate, candidates) {
            uint32_t gain = !candidate->was_run ? 0
                            : paves_way(&drafter->api, scenario, candidate->proposal.function)
                                ? MAX(gain_of(drafter, candidate), most + !best)
                                : gain_of(drafter, candidate);

            if (gain > most) {
                most = gain;
                best = candidate;
            }
        }
        if (!best)
            break;
        best->was_run = false;
        if (!proposal_apply(&drafter->api, &best->proposal, scenario))
            continue;
        array_each(hit, &best->hits)
            cover(drafter, hit->block);
        added++;
    }
    return added;
}

static void add_prefixes(const struct scenario *scenario, candidate_array *prefixes)
{
    for (uint32_t step = 0; step <= scenario->last_step; step++) {
        struct candidate prefix = {.scenario = *scenario};

        if (!scenario_step(scenario, step))
            continue;
        for (; prefix.scenario.last_step > step; prefix.scenario.last_step--)
            scenario_remove_step(&prefix.scenario, prefix.scenario.last_step);
        array_push(prefixes, prefix);
    }
}

static void keep_fault(struct drafter *drafter, const char *headline)
{
    array_each(known, &drafter->faults)
        if (strcmp(*known, headline) == 0)
            return;
    array_push(&drafter->faults, string_copy(headline));
}

/* A step is to blame for a sample that fails with it, but not with only the steps before it. */
static bool remove_culprits(struct drafter *drafter, struct scenario *scenario,
                            const candidate_array *prefixes)
{
    uint64_t failed = prefixes->items[0].failed;
    bool has_removed = false;

    for (uint32_t i = 1; i < prefixes->count; i++) {
        const struct candidate *prefix = &prefixes->items[i];
        const struct call *call = scenario_step(scenario, prefix->scenario.last_step);
        bool is_culprit = call && (prefix->was_run ? prefix->failed & ~failed : !has_removed);

        failed |= prefix->failed;
        if (is_culprit && prefix->blame <= BLAME_LIBRARY) {
            keep_fault(drafter, prefix->trouble);
        } else if (is_culprit) {
            note_reason(drafter, call->function,
                        string_format("its trial ended in %s", prefix->trouble));
            scenario_remove_step(scenario, call->step);
            has_removed = true;
        }
    }
    return has_removed;
}

int remove_failing_steps(struct drafter *drafter, struct scenario *scenario,
                         const struct samples *samples, enum blame *blame, struct error *error)
{
    for (bool has_removed = true; has_removed;) {
        candidate_array prefixes = {0};

        add_prefixes(scenario, &prefixes);

        int status = trial_run(&drafter->workshop, &drafter->api, samples, true, &prefixes, error);

        has_removed = false;
        if (status == 0 && prefixes.count) {
            const struct candidate *bare = &prefixes.items[0];

            has_removed = remove_culprits(drafter, scenario, &prefixes);
            *blame = bare->blame;
            if (bare->failed && bare->blame <= BLAME_DRAFT)
                keep_fault(drafter, bare->trouble);
        }
        candidates_free(&prefixes);
        if (status < 0)
            return -1;
    }
    return 0;
}

/* A draft that does not lead to the change is of no use, so a way there is worth being late. */
static bool has_time_for_round(const struct drafter *drafter)
{
    bool lacks_way = drafter->api.changes;

    array_each(scenario, &drafter->scenarios)
        lacks_way &= !scenario_changes(scenario);
    return !workshop_is_past(&drafter->workshop,
                             lacks_way ? LATEST_ROUND_PERCENT : LAST_ROUND_PERCENT);
}

int add_steps(struct drafter *drafter, struct scenario *scenario, struct error *error)
{
    bool *is_tried = memory_zeroed(drafter->api.functions.count, sizeof *is_tried);
    uint32_t rounds =
        scenario == drafter->scenarios.items || drafter->api.changes ? ROUND_LIMIT : 1;
    int status = 0;

    for (uint32_t added = 1; added && status == 0 && rounds-- &&
                             count_steps(scenario) < STEP_LIMIT && has_time_for_round(drafter);) {
        candidate_array candidates = {0};
        enum blame blame;

        gather(drafter, scenario, is_tried, false, &candidates);
        gather(drafter, scenario, is_tried, true, &candidates);
        if (candidates.count)
            progress(drafter, "trying %u calls to go with %s", candidates.count,
                     scenario_step(scenario, 0)->function->name);
        status = try_candidates(drafter, &candidates, error);
        added = status < 0 ? 0 : take_best(drafter, scenario, &candidates);
        /* Each has worked alone, but one may spoil what another uses. */
        if (added > 1)
            status = remove_failing_steps(drafter, scenario, &drafter->samples, &blame, error);
        candidates_free(&candidates);
    }
    free(is_tried);
    return status;
}
