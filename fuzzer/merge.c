#include "fuzzer/merge.h"

#include <stdlib.h>

#include "common/file.h"
#include "fuzzer/exec/executor.h"
#include "fuzzer/seeds.h"
#include "fuzzer/store.h"

struct merger {
    struct target *target;
    struct executor *executor;
    struct store store;
    struct merge_summary *summary;
    struct buffer input;
    index_array features;
};

/* Marks the run's features as seen, and returns whether any was not. */
static bool absorb(struct merger *merger)
{
    uint8_t *seen = merger->target->pool->seen[PLANE_ALL];
    bool adds = false;

    executor_features(merger->executor, &merger->features);
    array_each(feature, &merger->features) {
        uint8_t *buckets = &seen[FEATURE_SLOT(*feature)];

        merger->summary->edges += !*buckets;
        adds |= !(*buckets & FEATURE_BIT(*feature));
        *buckets |= FEATURE_BIT(*feature);
    }
    return adds;
}

static int consider(struct merger *merger, const char *path, bool is_offered, struct error *error)
{
    struct run run;

    if (file_read(path, INPUT_LIMIT, &merger->input, error) < 0 ||
        executor_run_input(merger->executor, buffer_bytes(&merger->input), &run, error) < 0)
        return -1;
    merger->summary->offered += is_offered;
    if (run_failed(&run)) {
        merger->summary->failed++;
        notice(&merger->target->options.notices, "%s fails, and is left out; see gimlet replay",
               path);
    }
    if (run.is_void || run.outcome != OUTCOME_DONE || !absorb(merger) || !is_offered)
        return 0;
    merger->summary->added++;
    return store_save_input(&merger->store, buffer_bytes(&merger->input), error);
}

static int consider_all(struct merger *merger, struct seeds *seeds, bool is_offered,
                        struct error *error)
{
    seeds_sort(seeds);
    array_each(seed, &seeds->files)
        if (consider(merger, seed->path, is_offered, error) < 0)
            return -1;
    return 0;
}

int merge_corpora(struct target *target, const char *destination, const string_array *sources,
                  struct merge_summary *summary, struct error *error)
{
    struct merger merger = {target, executor_create(target, true, (struct arming){0}, error),
                            .summary = summary};
    struct seeds held = {0}, offered = {0};
    bool failed = !merger.executor;

    *summary = (struct merge_summary){0};
    store_init(&merger.store, destination, destination);
    array_each(source, sources)
        failed = failed || seeds_add(&offered, *source, error) < 0;
    failed = failed || executor_start(merger.executor, error) < 0 ||
             folder_create(destination, error) < 0 || seeds_add(&held, destination, error) < 0 ||
             consider_all(&merger, &held, false, error) < 0 ||
             consider_all(&merger, &offered, true, error) < 0;
    seeds_free(&held);
    seeds_free(&offered);
    store_free(&merger.store);
    buffer_free(&merger.input);
    array_free(&merger.features);
    executor_free(merger.executor);
    return failed ? -1 : 0;
}
