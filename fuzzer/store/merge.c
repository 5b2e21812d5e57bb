#include "fuzzer/store/merge.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/store/store.h"

struct merger {
    struct target *target;
    struct executor *executor;
    struct store store;
    struct merge_summary *summary;
    index_array features;
    uint8_t *seen; /* by slot: a bit for each bucket */
    bool is_offered;
};

/* Marks the run's features as seen, and returns whether any was not. */
static bool absorb(struct merger *merger)
{

    bool adds = false;

    executor_features(merger->executor, &merger->features);
    array_each(feature, &merger->features) {
        uint8_t *buckets = &merger->seen[FEATURE_SLOT(*feature)];

        merger->summary->edges += !*buckets;
        adds |= !(*buckets & FEATURE_BIT(*feature));
        *buckets |= FEATURE_BIT(*feature);
    }
    return adds;
}

static int consider(void *context, const char *path, struct test_case test, struct error *error)
{
    struct merger *merger = context;
    bool is_offered = merger->is_offered;
    struct run run;

    if (executor_run_case(merger->executor, test, &run, error) < 0)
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
    return store_save_case(&merger->store, test, error);
}

static int consider_all(struct merger *merger, struct input_files *files, bool is_offered,
                        struct error *error)
{
    struct replay_loop loop = {consider, merger, .notices = &merger->target->options.notices};

    merger->is_offered = is_offered;
    input_files_sort(files);
    return input_files_replay(files, &loop, error);
}

int merge_corpora(struct target *target, const char *destination, const string_array *sources,
                  struct merge_summary *summary, struct error *error)
{
    struct merger merger = {target, executor_create(target, (struct executor_plan){0}, error),
                            .seen = memory_zeroed(SLOT_LIMIT, 1), .summary = summary};
    struct input_files held = {0}, offered = {0};
    bool failed = !merger.executor;

    *summary = (struct merge_summary){0};
    store_init(&merger.store, destination, destination);
    failed = failed || input_files_add_all(&offered, sources, error) < 0 ||
             executor_start(merger.executor, error) < 0 || folder_create(destination, error) < 0 ||
             input_files_add(&held, destination, error) < 0 ||
             consider_all(&merger, &held, false, error) < 0 ||
             consider_all(&merger, &offered, true, error) < 0;
    input_files_free(&held);
    input_files_free(&offered);
    store_free(&merger.store);
    free(merger.seen);
    array_free(&merger.features);
    executor_free(merger.executor);
    return failed ? -1 : 0;
}
