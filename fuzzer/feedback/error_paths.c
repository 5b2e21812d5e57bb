/*
 * What a campaign does about runs that end in error handling.
 *
 * ERRORS_TRUNCATE arms the error sites in the executor that fuzzes, and the runtime does the rest.
 * ERRORS_AUTO leaves that executor alone. It runs each kept input once more, in another that is
 * armed, and calls the input *minor* if truncation would not have kept it.
 */
#include <stdlib.h>

#include "fuzzer/exec/guidance.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/feedback/error_sites.h"
#include "fuzzer/feedback/feedback.h"
#include "graph/distance.h"
#include "runtime/sweep.h"

struct error_paths {
    enum error_mode mode;
    struct error_sites sites;
    struct executor *armed;               /* NULL unless it is ERRORS_AUTO and there are sites */
    uint32_t module_count, watched_count; /* when the sites were last looked at */
    uint8_t seen[COUNTER_LIMIT];          /* the buckets that runs had before any error */
    index_array ends;                     /* by entry that has run there: its site if it is minor */
    index_array doubtful;                 /* entries to run again */
    index_array features;
    bool has_warned; /* of a truncated seed */
};

static void paths_open(void *self, struct search *search)
{
    struct error_paths *paths = self;

    paths->mode = search_uses(search, "error-paths") ? search->options->errors : ERRORS_OFF;
    paths->sites.program = &search->target->program;
    if (paths->mode == ERRORS_TRUNCATE)
        executor_truncate(search->executor);
}

static void paths_close(void *self)
{
    struct error_paths *paths = self;

    executor_free(paths->armed);
    error_sites_free(&paths->sites);
    array_free(&paths->ends);
    array_free(&paths->doubtful);
    array_free(&paths->features);
}

static bool arm_error_site(const void *program, const struct site *site, struct arm *arm)
{
    if (site->is_hook || !is_error_site(program, site->index))
        return false;
    arm->action = ARM_ERROR;
    arm->id = site->index;
    return true;
}

static bool arm(const void *self, const struct site *site, struct arm *arm)
{
    const struct error_paths *paths = self;

    return paths->mode == ERRORS_TRUNCATE && arm_error_site(paths->sites.program, site, arm);
}

static void spare(struct error_paths *paths, struct search *search, uint32_t slot)
{
    if (!executor_spare(paths->armed ? paths->armed : search->executor, slot))
        return;
    search->stats.errors.spared++;
    for (uint32_t entry = 0; entry < paths->ends.count; entry++)
        if (paths->ends.items[entry] == slot)
            array_push(&paths->doubtful, entry);
}

/* The steps toward changed code must stay visible, also where they lie in a handler. */
static void spare_ways_to_change(struct error_paths *paths, struct search *search,
                                 struct indexes watched)
{
    const struct program *program = &search->target->program;
    index_array targets = {0};

    for (uint32_t i = 0; i < watched.count; i++)
        array_push(&targets, program_block_of(program, watched.items[i]));

    uint16_t *distances = distances_to(program, (struct indexes){targets.items, targets.count});

    for (uint32_t slot = 0; slot < program->counter_blocks.count; slot++)
        if (is_error_site(program, slot) &&
            distances[program_block_of(program, slot)] != UNREACHABLE)
            spare(paths, search, slot);
    free(distances);
    array_free(&targets);
}

/* Again whenever the program loads another library, or the aim changes. */
static int find_sites(struct error_paths *paths, struct search *search, struct error *error)
{

    const struct program *program = &search->target->program;
    struct indexes watched = executor_watched(search->executor);
    uint32_t count = 0;

    for (uint32_t slot = 0; slot < program->counter_blocks.count; slot++)
        count += is_error_site(program, slot);
    if (!count && !paths->module_count)
        notice(&search->options->target.notices,
               "%s has no blocks marked as error handling, so --errors has no effect\n"
               "Only gimlet-cc marks them, unless it is given -fplugin-arg-gimlet-model=none.",
               search->options->target.argv[0]);
    paths->module_count = program->modules.count;
    paths->watched_count = watched.count;
    search->stats.errors.sites = count;

    if (count && paths->mode == ERRORS_AUTO && !paths->armed) {

        paths->armed = executor_create(
            search->target, (struct executor_plan){.arming = {arm_error_site, program}}, error);
        if (!paths->armed)
            return -1;
    }
    if (watched.count)
        spare_ways_to_change(paths, search, watched);
    return 0;
}

/* A mistaken site on the way of valid inputs hides all that follows, so the user must know. */
static void warn_if_truncated(struct error_paths *paths, struct search *search)
{
    const struct program *program = &search->target->program;
    const uint8_t *before;
    uint32_t slot = executor_error_site(search->executor, &before);

    if (paths->has_warned || !is_error_site(program, slot))
        return;

    struct place place = error_site_place(program, slot);

    paths->has_warned = true;
    notice(&search->options->target.notices,
           "a seed enters error handling at %s:%u, and is truncated there\n"
           "If the seed is valid, overrule that verdict or use --errors auto.",
           map_text(&program->map, place.file), place.line);
}

static void note_seed(void *self, struct search *search, const struct trace *trace)
{
    struct error_paths *paths = self;

    if (paths->mode == ERRORS_TRUNCATE)
        warn_if_truncated(paths, search);
    if (paths->armed)
        error_sites_note_seed(&paths->sites, &trace->features);
}

static void spare_distrusted(struct error_paths *paths, struct search *search)
{
    const struct error_sites *sites = &paths->sites;

    array_each(votes, &sites->votes)
        if (error_sites_distrust(sites, votes))
            spare(paths, search, votes->slot);
}

/* Returns whether the counters show anything that no earlier run did. */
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

static int rate(struct error_paths *paths, struct search *search, uint32_t index,
                struct error *error)
{

    const uint8_t *before, *after = executor_counts(paths->armed);
    struct entry *entry = &search->corpus.entries.items[index];
    struct run run;

    if (executor_run_case(paths->armed, corpus_case(&search->corpus, index), &run, error) < 0)
        return -1;
    if (run.is_void || run_failed(&run))
        return 0;

    uint32_t slot = executor_error_site(paths->armed, &before);
    bool ends_in_error = is_error_site(paths->sites.program, slot);

    executor_features(paths->armed, &paths->features);
    if (ends_in_error)
        error_sites_note_run(&paths->sites,
                             &(struct error_run){slot, before, after, &paths->features});

    bool has_news = take_news(paths, ends_in_error ? before : after);
    bool is_minor = ends_in_error && !has_news && entry->seen_map == SEEN_ALL;

    search->stats.errors.minor_inputs += (uint32_t)is_minor - (paths->ends.items[index] != NONE);
    entry->favour = is_minor ? MINOR_FAVOUR : 1;
    paths->ends.items[index] = is_minor ? slot : NONE;
    return 0;
}

/* NONE if there is none. */
static uint32_t next_to_rate(struct error_paths *paths, const struct corpus *corpus)
{
    if (paths->doubtful.count)
        return paths->doubtful.items[--paths->doubtful.count];
    if (paths->ends.count == corpus->entries.count)
        return NONE;
    array_push(&paths->ends, NONE);
    return paths->ends.count - 1;
}

static int update(void *self, struct search *search, struct error *error)
{
    struct error_paths *paths = self;

    if (paths->mode == ERRORS_OFF)
        return 0;
    if ((paths->module_count != search->target->program.modules.count ||
         paths->watched_count != executor_watched(search->executor).count) &&
        find_sites(paths, search, error) < 0)
        return -1;
    for (int left = ERROR_RUNS_PER_TURN; paths->armed && left && !search_is_over(search); left--) {
        uint32_t entry = next_to_rate(paths, &search->corpus);

        if (entry == NONE)
            break;
        if (rate(paths, search, entry, error) < 0)
            return -1;
        spare_distrusted(paths, search);
    }
    return 0;
}

const struct feedback feedback_error_paths = {
    .switches = "error-paths",
    .size = sizeof(struct error_paths),
    .open = paths_open,
    .close = paths_close,
    .arm = arm,
    .update = update,
    .note_seed = note_seed,
};
