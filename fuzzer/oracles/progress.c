/*
 * Runs that covered something new before they crashed. A new bug may lie on the way to an old one,
 * so that every step toward it ends in that crash. Such inputs are mutated like any other, but they
 * stay out of the corpus folder, and what they covered stays news for an input that survives it.
 */
#include <stdlib.h>

#include "fuzzer/oracles/oracle.h"

struct step {
    struct owned_case test;
    struct trace trace; /* only its new edges */
};

struct progress {
    ARRAY(struct step) waiting; /* for the end of the turn */
    struct table edges;
    struct footprint footprint;
};

static void drop_waiting(struct progress *progress)
{
    array_each(step, &progress->waiting) {
        case_free(&step->test);
        array_free(&step->trace.features);
    }
    array_free(&progress->waiting);
}

static void progress_close(void *self)
{
    struct progress *progress = self;

    drop_waiting(progress);
    table_free(&progress->edges);
    footprint_free(&progress->footprint);
}

static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct progress *progress = self;
    const struct search *search = confirmer->search;
    struct step step = {0};

    (void)error;
    if ((run->outcome != OUTCOME_CRASH && run->outcome != OUTCOME_EXIT) ||
        !search_uses(search, "crashing-inputs") || !search_uses(search, "keeping"))
        return 0;
    confirmer_footprint(confirmer, run, &progress->footprint);
    array_each(slot, &progress->footprint.edges)
        if (!search->corpus.pool->seen[SEEN_ALL][*slot] && table_add(&progress->edges, *slot))
            array_push(&step.trace.features, FEATURE(*slot, 0));
    if (step.trace.features.count) {
        case_assign(&step.test, run->test);
        array_push(&progress->waiting, step);
    }
    return 0;
}

static void adopt(struct corpus *corpus, struct step *step)
{
    index_array *features = &step->trace.features;
    uint32_t count = 0;

    /* An input that survives may have covered some of them since. */
    array_each(feature, features)
        if (!corpus->pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)])
            features->items[count++] = *feature;
    features->count = count;
    if (!count || !corpus_has_room(corpus, step->test.input.size))
        return;

    uint32_t entry = corpus_add(corpus, case_view(&step->test), &step->trace);

    /* So that such an input takes them over when it comes. */
    corpus->entries.items[entry].cost = UINT64_MAX;
    array_each(feature, features)
        corpus->pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)] = 0;
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    struct progress *progress = self;

    (void)harmless, (void)error;
    array_each(step, &progress->waiting)
        if (!is_last)
            adopt(&confirmer->search->corpus, step);
    drop_waiting(progress);
    return 0;
}

const struct oracle oracle_progress = {
    .switches = "crashing-inputs",
    .size = sizeof(struct progress),
    .close = progress_close,
    .examine = examine,
    .catch_up = catch_up,
};
