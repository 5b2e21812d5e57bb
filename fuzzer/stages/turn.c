#include <stdlib.h>

#include "fuzzer/exec/guidance.h"
#include "fuzzer/stages/stage.h"

int turn_open(struct turn *turn, struct evaluator *evaluator, struct error *error)
{
    struct search *search = evaluator->search;

    *turn = (struct turn){
        search, evaluator, executor_hints(search->executor),
        .dictionary = {.pool = search->corpus.pool, .program = &search->target->program}};
    techniques_create(&turn->stages, stage_table);
    techniques_each(stage, &turn->stages, open)
        if (stage->kind->open(stage->self, turn, error) < 0)
            return -1;
    return 0;
}

void turn_close(struct turn *turn)
{
    techniques_free(&turn->stages);
    dictionary_free(&turn->dictionary);
    array_free(&turn->parent.features);
}

void turn_allow(struct turn *turn, uint64_t time)
{
    turn->request.deadline = search_counts_runs(turn->search) ? 0 : clock_now() + time;
}

bool turn_has_time(const struct turn *turn)
{
    return !search_is_over(turn->search) &&
           (!turn->request.deadline || clock_now() < turn->request.deadline);
}

int turn_run_batch(struct turn *turn, struct run *run, struct error *error)
{
    struct search *search = turn->search;
    uint32_t edges = search->stats.edges_covered, advances = search->advances;

    turn->request.seed = rng_next(&search->rng);

    int kept = evaluator_run_batch(turn->evaluator, &turn->request, run, error);
    uint32_t child = kept > 0 ? search->corpus.entries.count - 1 : NONE;

    if (kept < 0)
        return -1;
    turn->found_edge = search->stats.edges_covered > edges;
    turn->advanced = search->advances != advances;
    turn_entry(turn)->finds += kept && turn->found_edge;
    techniques_each(stage, &turn->stages, note_batch)
        if (stage->kind->note_batch(stage->self, turn, run, child, error) < 0)
            return -1;
    return kept;
}

static int play(struct turn *turn, struct error *error)
{
    techniques_each(stage, &turn->stages, run)
        if (stage->kind->run(stage->self, turn, error) < 0)
            return -1;
    techniques_each(stage, &turn->stages, finish)
        if (stage->kind->finish(stage->self, turn, error) < 0)
            return -1;
    return 0;
}

int turn_take(struct turn *turn, uint32_t entry, struct error *error)
{
    struct search *search = turn->search;
    uint64_t start = clock_now(), failures = search->stats.failures;

    turn->entry = entry;
    turn->earlier_turns = turn_entry(turn)->turns++;
    turn->request = (struct request){.test = corpus_case(&search->corpus, entry)};
    turn->length = MAX(SHORTEST_TURN, (uint64_t)(RUNS_PER_TURN * search->run_time));
    turn->is_brief = false;
    turn->hints->edit_count = turn->hints->tokens.count = turn->hints->focus_count = 0;

    int status = play(turn, error);

    /* Time lost to crashes and hangs is charged too, which steers away from known bugs. */
    turn_entry(turn)->spent +=
        (float)(search->stats.failures - failures) +
        (search_counts_runs(search) ? 1 : (float)(clock_now() - start) / (float)turn->length);
    return status;
}
