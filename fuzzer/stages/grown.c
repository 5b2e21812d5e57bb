#include "fuzzer/stages/grown.h"

#include <stdlib.h>
#include <string.h>

#include "fuzzer/exec/observations.h"

uint32_t grown_size_limit(const struct search *search)
{
    return search->options->max_size ? MIN(search->max_size, (uint32_t)LARGEST_GROWTH)
                                     : LARGEST_GROWTH;
}

static struct test_case as_case(const struct grown *grown, const struct turn *turn)
{
    return (struct test_case){{grown->data, grown->size}, turn->request.test.extras};
}

/* A long input may well be slow or take much memory, so only its crashes and reports count. */
static bool shows_fault(const struct grown *grown, const struct run *run)
{
    return run_failed(run) ? run->outcome == OUTCOME_CRASH || grown->size <= USUAL_MAX_SIZE
                           : run->reported;
}

int grown_run(struct grown *grown, struct turn *turn, struct run *run, struct error *error)
{
    struct search *search = turn->search;
    struct request request = {COMMAND_RUN, .test = as_case(grown, turn),
                              .time_limit = MIN(GROWTH_TIMEOUT, target_time_limit(search->target))};

    if (!turn_may_run(turn))
        return 0;
    if (executor_run(search->executor, &request, run, error) < 0)
        return -1;
    search->stats.execs++;
    grown->bytes_run += grown->size;

    bool is_usable = !run->is_void && run->outcome == OUTCOME_DONE;

    if (is_usable)
        executor_features(search->executor, &grown->features);
    if (shows_fault(grown, run) &&
        evaluator_examine(turn->evaluator, *run, request.test, error) < 0)
        return -1;
    return is_usable;
}

int grown_run_copies(struct grown *grown, struct turn *turn, struct mutator piece, uint32_t copies,
                     struct run *run, struct error *error)
{
    struct bytes entry = turn->request.test.input;

    if (!grown->data)
        grown->data = memory_zeroed(LARGEST_GROWTH, 1);
    memcpy(grown->data, entry.data, entry.size);
    grown->size = mutate_repeat(piece, copies, grown->data, (uint32_t)entry.size,
                                grown_size_limit(turn->search));
    return grown_run(grown, turn, run, error);
}

int grown_keep_if_new(const struct grown *grown, struct turn *turn, struct error *error)
{
    const struct search *search = turn->search;

    if (grown->size > search->max_size || !turn_may_run(turn))
        return 0;
    array_each(feature, &grown->features)
        if (!search->corpus.pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)])
            return keep_if_interesting(turn->evaluator, as_case(grown, turn), FROM_MUTATION, error);
    return 0;
}

void grown_free(struct grown *grown)
{
    free(grown->data);
    array_free(&grown->features);
}
