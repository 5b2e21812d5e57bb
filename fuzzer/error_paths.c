#include "fuzzer/campaign_state.h"

#include <stdlib.h>

#include "graph/distance.h"
#include "runtime/sweep.h"

enum {
    /* So that a large corpus from an earlier run does not hold the fuzzing up. */
    PROBES_PER_TURN = 32
};

static bool arm_error_site(const void *program, const struct site *site, struct arm *arm)
{
    if (site->is_hook || !is_error_site(program, site->index))
        return false;
    arm->action = ARM_ERROR;
    arm->id = site->index;
    return true;
}

bool error_paths_arm(const void *context, const struct site *site, struct arm *arm)
{
    const struct campaign *campaign = context;

    return steer_arm(campaign, site, arm) ||
           (campaign->options.errors == ERRORS_TRUNCATE &&
            arm_error_site(&campaign->target->program, site, arm));
}

/* Of the executor in which the sites are armed. */
static struct orders *armed_orders(const struct campaign *campaign)
{
    struct executor *prober = campaign->error_paths.prober;

    return executor_orders(prober ? prober : campaign->fast);
}

static void spare(struct campaign *campaign, uint32_t slot)
{
    struct error_paths *paths = &campaign->error_paths;

    armed_orders(campaign)->spared[slot] = true;
    campaign->stats.errors.spared++;
    for (uint32_t entry = 0; entry < paths->ends.count; entry++)
        if (paths->ends.items[entry] == slot)
            array_push(&paths->doubtful, entry);
}

/* The steps toward changed code must stay visible, also where they lie in a handler. */
static void spare_ways_to_change(struct campaign *campaign, const struct list *watched)
{
    const struct program *program = &campaign->target->program;
    index_array targets = {0};

    for (uint32_t i = 0; i < watched->count; i++)
        array_push(&targets, program_block_of(program, watched->items[i]));

    uint16_t *distances = distances_to(program, (struct indexes){targets.items, targets.count});

    for (uint32_t slot = 0; slot < program->counter_blocks.count; slot++)
        if (is_error_site(program, slot) && !armed_orders(campaign)->spared[slot] &&
            distances[program_block_of(program, slot)] != UNREACHABLE)
            spare(campaign, slot);
    free(distances);
    array_free(&targets);
}

/* Again whenever the program loads another library, or the aim changes. */
static int find_sites(struct campaign *campaign, struct error *error)
{
    struct error_paths *paths = &campaign->error_paths;
    const struct program *program = paths->sites.program = &campaign->target->program;
    struct orders *orders = executor_orders(campaign->fast);
    uint32_t count = 0;

    for (uint32_t slot = 0; slot < program->counter_blocks.count; slot++)
        count += is_error_site(program, slot);
    if (!count && !paths->module_count)
        notice(&campaign->options.target.notices,
               "%s has no blocks marked as error handling, so --errors has no effect\n"
               "Only gimlet-cc marks them, unless it is given -fplugin-arg-gimlet-model=none.",
               campaign->options.target.argv[0]);
    paths->module_count = program->modules.count;
    paths->watched_count = orders->watched.count;
    campaign->stats.errors.sites = count;
    orders->truncates = campaign->options.errors == ERRORS_TRUNCATE;
    if (count && campaign->options.errors == ERRORS_AUTO && !paths->prober) {
        paths->seen = memory_zeroed(COUNTER_LIMIT, 1);
        paths->prober = executor_create(campaign->target, true,
                                        (struct arming){arm_error_site, program}, error);
        if (!paths->prober)
            return -1;
    }
    if (orders->watched.count)
        spare_ways_to_change(campaign, &orders->watched);
    return 0;
}

/* A mistaken verdict on the way of valid inputs hides all that follows, so the user must know. */
static void warn_if_truncated(struct campaign *campaign)
{
    const struct program *program = &campaign->target->program;
    uint32_t slot = word_load(&executor_results(campaign->fast)->error_slot);

    if (campaign->error_paths.has_warned || !is_error_site(program, slot))
        return;

    struct place place = error_site_place(program, slot);

    campaign->error_paths.has_warned = true;
    notice(&campaign->options.target.notices,
           "a seed enters error handling at %s:%u, and is truncated there\n"
           "If the seed is valid, overrule that verdict or use --errors auto.",
           map_text(&program->map, place.file), place.line);
}

void error_paths_note_seed(struct campaign *campaign, const index_array *features)
{
    if (campaign->options.errors == ERRORS_TRUNCATE)
        warn_if_truncated(campaign);
    if (campaign->error_paths.prober)
        error_sites_note_seed(&campaign->error_paths.sites, features);
}

static void spare_distrusted(struct campaign *campaign)
{
    const struct error_sites *sites = &campaign->error_paths.sites;

    array_each(votes, &sites->votes)
        if (error_sites_distrust(sites, votes) && !armed_orders(campaign)->spared[votes->slot])
            spare(campaign, votes->slot);
}

/* Returns whether the counters show anything that no earlier probe did. */
static bool take_news(struct error_paths *paths, const uint8_t *counters)
{
    bool has_news = false;

    array_each(feature, &paths->features) {
        uint32_t slot = FEATURE_SLOT(*feature);
        uint8_t count = slot < COUNTER_LIMIT ? counters[slot] : 0;
        uint8_t bucket = count ? (uint8_t)(1U << bucket_of(count)) : 0;

        if (bucket && !(paths->seen[slot] & bucket)) {
            paths->seen[slot] |= bucket;
            has_news = true;
        }
    }
    return has_news;
}

static int probe(struct campaign *campaign, uint32_t index, struct error *error)
{
    struct error_paths *paths = &campaign->error_paths;
    const struct results *results = executor_results(paths->prober);
    struct entry *entry = &campaign->corpus.entries.items[index];
    struct run run;

    if (executor_run_input(paths->prober, corpus_input(&campaign->corpus, index), &run, error) < 0)
        return -1;
    if (run.is_void || run_failed(&run))
        return 0;

    uint32_t slot = word_load(&results->error_slot);
    bool ends_in_error = is_error_site(paths->sites.program, slot);

    executor_features(paths->prober, &paths->features);
    if (ends_in_error)
        error_sites_note_run(&paths->sites, &(struct error_run){slot, results->before_error,
                                                                results->slots, &paths->features});

    bool has_news = take_news(paths, ends_in_error ? results->before_error : results->slots);
    bool is_minor = ends_in_error && !has_news && entry->plane == PLANE_ALL;

    campaign->stats.errors.minor_inputs += (uint32_t)is_minor - entry->is_minor;
    entry->is_minor = is_minor;
    paths->ends.items[index] = is_minor ? slot : NONE;
    return 0;
}

/* NONE if there is none. */
static uint32_t next_to_probe(struct error_paths *paths, const struct corpus *corpus)
{
    if (paths->doubtful.count)
        return paths->doubtful.items[--paths->doubtful.count];
    if (paths->ends.count == corpus->entries.count)
        return NONE;
    array_push(&paths->ends, NONE);
    return paths->ends.count - 1;
}

int error_paths_update(struct campaign *campaign, struct error *error)
{
    struct error_paths *paths = &campaign->error_paths;

    if (campaign->options.errors == ERRORS_OFF)
        return 0;
    if ((paths->module_count != campaign->target->program.modules.count ||
         paths->watched_count != executor_orders(campaign->fast)->watched.count) &&
        find_sites(campaign, error) < 0)
        return -1;
    for (int left = PROBES_PER_TURN; paths->prober && left && !campaign_is_over(campaign); left--) {
        uint32_t entry = next_to_probe(paths, &campaign->corpus);

        if (entry == NONE)
            break;
        if (probe(campaign, entry, error) < 0)
            return -1;
        spare_distrusted(campaign);
    }
    return 0;
}

void error_paths_free(struct error_paths *paths)
{
    executor_free(paths->prober);
    error_sites_free(&paths->sites);
    free(paths->seen);
    array_free(&paths->ends);
    array_free(&paths->doubtful);
    array_free(&paths->features);
}
