/* Swaps the entry for a shorter mutant that has all the features for which it is top-rated. */
#include <stdlib.h>

#include "fuzzer/exec/guidance.h"
#include "fuzzer/stages/stage.h"

struct trim {
    index_array rated;
    struct buffer smaller;
};

static void trim_close(void *self)
{
    struct trim *trim = self;

    array_free(&trim->rated);
    buffer_free(&trim->smaller);
}

static int watch_for_smaller(void *self, struct turn *turn, struct error *error)
{
    struct trim *trim = self;

    (void)error;
    buffer_clear(&trim->smaller);
    trim->rated.count = 0;
    /* A seed's own values are what input-to-state needs, so it stays whole until that has begun. */
    if (search_uses(turn->search, "trimming") && !turn->is_opening)
        corpus_list_rated(&turn->search->corpus, turn->entry, &turn->parent, &trim->rated);
    executor_seek_smaller(turn->search->executor, &trim->rated);
    return 0;
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    struct trim *trim = self;

    (void)turn, (void)child, (void)error;
    if (run->smaller.size && (!trim->smaller.size || run->smaller.size < trim->smaller.size))
        buffer_assign(&trim->smaller, run->smaller);
    return 0;
}

/* The longer input stays in the corpus folder, so nothing that it covered can be lost. */
static int adopt_smaller(void *self, struct turn *turn, struct error *error)
{
    const struct trim *trim = self;
    const struct trace *trace = &turn->evaluator->trace;
    struct test_case smaller = {buffer_bytes(&trim->smaller), turn_entry(turn)->extras};

    if (!smaller.input.size || !turn_may_run(turn))
        return 0;

    int status = keep_if_interesting(turn->evaluator, smaller, FROM_MUTATION, error);

    if (status == 0 && trace->features.count && trace->seen_map == turn->parent.seen_map) {
        turn_entry(turn)->focus.count = 0;
        corpus_shorten(&turn->search->corpus, turn->entry, smaller.input, trace);
    }
    return MIN(status, 0);
}

const struct stage stage_trim = {
    .switches = "trimming",
    .size = sizeof(struct trim),
    .close = trim_close,
    .run = watch_for_smaller,
    .note_batch = note_batch,
    .finish = adopt_smaller,
};
