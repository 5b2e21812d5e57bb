#include "harness/harness.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "harness/drafter.h"
#include "harness/write.h"

enum {
    EXPLORING_RUNS = 20000,
    CHECKING_RUNS = 40000,
    CHECK_LIMIT = 3,
    DOUBTFUL_LIMIT = 3,
};

static int open_drafter(struct drafter *drafter, const struct harness_options *options,
                        struct error *error)
{
    if (workshop_open(&drafter->workshop, options, error) < 0 ||
        samples_start(&drafter->samples, &options->seed_folders, error) < 0 ||
        api_read(&drafter->api, &drafter->workshop, error) < 0)
        return -1;

    uint32_t count = drafter->api.functions.count;

    drafter->is_covered = memory_zeroed(api_map(&drafter->api)->blocks.count, sizeof(bool));
    drafter->reasons = memory_zeroed(count, sizeof *drafter->reasons);
    progress(drafter, "the headers declare %u function%s of the library", count,
             count == 1 ? "" : "s");
    if (options->needs_change && !drafter->api.changes)
        return error_set(error, "no public function leads to the changed code");
    if (options->change && !drafter->api.changes)
        progress(drafter, "none of them leads to code that %s changes, so the draft is not aimed",
                 options->change->name);
    return 0;
}

static void close_drafter(struct drafter *drafter)
{
    for (uint32_t i = 0; drafter->reasons && i < drafter->api.functions.count; i++)
        free(drafter->reasons[i]);
    free(drafter->reasons);
    free(drafter->is_covered);
    array_free(&drafter->scenarios);
    string_array_free(&drafter->faults);
    samples_free(&drafter->samples);
    samples_free(&drafter->doubtful);
    api_free(&drafter->api);
    workshop_close(&drafter->workshop);
}

/*
 * Of the ways to call a function, one that survives the doubtful inputs now wins. They do not stay
 * among the samples, where every later step would get the blame for them.
 */
static int choose_entries_again(struct drafter *drafter, struct error *error)
{
    struct samples *samples = &drafter->samples;
    uint32_t count = samples->count;
    scenario_array former = drafter->scenarios;

    for (uint32_t i = 0; i < MIN(drafter->doubtful.count, DOUBTFUL_LIMIT); i++)
        samples_add(samples, buffer_bytes(&drafter->doubtful.inputs[i]));
    drafter->scenarios = (scenario_array){0};

    int status = choose_entries(drafter, error);

    while (samples->count > count)
        buffer_free(&samples->inputs[--samples->count]);
    array_each(scenario, &former)
        if (!drafter->scenarios.count)
            array_push(&drafter->scenarios, *scenario);
    array_free(&former);
    return status;
}

/* Seeds show few of the ways through a library, so a short campaign adds to the samples. */
static int find_entries(struct drafter *drafter, struct error *error)
{
    if (choose_entries(drafter, error) < 0)
        return -1;
    if (!drafter->scenarios.count || workshop_is_past(&drafter->workshop, 50))
        return 0;
    if (shake_down(drafter, EXPLORING_RUNS, error) < 0)
        return -1;
    /* Without seeds, this may be the first time that any sample is valid. */
    if ((drafter->samples.has_seeds && !drafter->doubtful.count) ||
        workshop_is_past(&drafter->workshop, 40))
        return 0;
    return choose_entries_again(drafter, error);
}

static void keep_ways_to_change(scenario_array *scenarios)
{
    uint32_t kept = 0;

    array_each(scenario, scenarios)
        if (scenario_changes(scenario))
            scenarios->items[kept++] = *scenario;
    scenarios->count = kept;
}

static int search(struct drafter *drafter, struct error *error)
{
    if (find_entries(drafter, error) < 0)
        return -1;
    array_each(scenario, &drafter->scenarios)
        if (add_steps(drafter, scenario, error) < 0)
            return -1;
    if (drafter->api.changes)
        keep_ways_to_change(&drafter->scenarios);

    int has_changed = 1;

    for (unsigned i = 0; i < CHECK_LIMIT && has_changed > 0 && drafter->scenarios.count; i++)
        if (i == 0 || !workshop_is_past(&drafter->workshop, 90))
            has_changed = shake_down(drafter, CHECKING_RUNS, error);
    return MIN(has_changed, 0);
}

static int deliver(const struct drafter *drafter, struct harness_result *result,
                   struct error *error)
{
    const struct harness_options *options = drafter->workshop.options;
    struct buffer source = {0};

    if (options->interrupted && *options->interrupted)
        return error_set(error, "interrupted before the draft was done");
    if (!drafter->scenarios.count)
        return refuse_draft(drafter, error);
    summarize(drafter, result);
    write_draft(&drafter->workshop, &drafter->api, &drafter->scenarios, &source);

    int status = file_replace(options->output, NULL, buffer_bytes(&source), error);

    buffer_free(&source);
    return status;
}

int harness_draft(const struct harness_options *options, struct harness_result *result,
                  struct error *error)
{
    struct drafter drafter = {0};

    *result = (struct harness_result){0};

    bool failed = open_drafter(&drafter, options, error) < 0 || search(&drafter, error) < 0 ||
                  deliver(&drafter, result, error) < 0;

    close_drafter(&drafter);
    return failed ? -1 : 0;
}
