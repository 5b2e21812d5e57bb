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

int turn_try_edits(struct turn *turn, uint32_t first, struct error *error)
{
    struct request *request = &turn->request;
    struct run run;

    request->command = COMMAND_EDIT;
    request->max_size = turn->search->max_size;
    turn_allow(turn, MOST_EDITS / RUNS_PER_TURN * turn->length);
    for (request->first_edit = first; turn_has_time(turn); request->first_edit += run.runs) {
        request->runs =
            search_runs_left(turn->search, turn->hints->edit_count - request->first_edit);
        if (!request->runs)
            break;
        if (turn_run_batch(turn, &run, error) < 0)
            return -1;
    }
    return 0;
}

bool turn_may_run(const struct turn *turn)
{
    return !search_is_over(turn->search) && search_runs_left(turn->search, 1);
}

int turn_log(struct turn *turn, struct executor *executor, struct test_case test,
             struct cmplog *log, struct run *run, struct error *error)
{
    struct request request = {COMMAND_RUN, .test = test};

    /* The entry is known to end, and under a tracer its log may take very long. */
    if (test.input.data != turn->request.test.input.data)
        request.time_limit =
            MIN((executor == turn->logger ? LOGGING_SLOWDOWN : PARTIAL_LOGGING_SLOWDOWN) *
                    turn->request.time_limit,
                target_time_limit(turn->search->target));
    if (!turn_may_run(turn))
        return 0;
    if (executor_run(executor, &request, run, error) < 0)
        return -1;
    turn->search->stats.execs++;
    /* A run that failed or ran out of time has still logged what came before. */
    if (!run->is_void)
        executor_cmplog(executor, log);
    return !run->is_void;
}

static struct progress progress_now(struct turn *turn)
{
    const struct search *search = turn->search;
    uint32_t entries = search->corpus.entries.count, edges = search->stats.edges_covered;

    turn->finds += MIN(entries - turn->counted_entries, edges - turn->counted_edges);
    turn->counted_entries = entries;
    turn->counted_edges = edges;
    return (struct progress){search_counts_runs(search) ? search_runs(search)
                                                        : clock_now() - search->started,
                             turn->finds};
}

/* A custom mutator replaces all built-in changes: the harness may rely on what it makes. */
bool turn_may_edit(const struct turn *turn, const char *name)
{
    return search_uses(turn->search, name) && !turn->search->target->handshake.has_custom_mutator;
}

/* Under traps, a single run shows too little of its coverage. */
bool turn_may_use(const struct turn *turn, const char *name)
{
    return turn->search->stats.execs >= CHEAP_RUNS && turn_may_edit(turn, name) &&
           turn->search->target->trace != TRACE_TRAPS;
}

bool turn_affords(struct turn *turn, const char *name, struct share *share, double least)
{
    return share_earn(share, least, progress_now(turn)) && turn_may_use(turn, name);
}

void turn_charge(struct turn *turn, struct share *share)
{
    share_spend(share, progress_now(turn));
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

/*
 * Solving adds hundreds of entries at once, among which the seeds get few turns. Many bugs are a
 * plain mutation away from a seed, so a search with no aim opens with havoc alone.
 */
static bool is_opening(const struct search *search)
{
    return !search->aim &&
           search_runs(search) + COUNTED_RUNS <=
               MIN((uint64_t)OPENING_RUNS, search->options->run_limit / OPENING_PART) &&
           (search_counts_runs(search) || clock_now() - search->started < OPENING_TIME);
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
    turn->is_opening = is_opening(search);
    turn->log = NULL;
    turn->hints->edit_count = turn->hints->tokens.count = turn->hints->focus_count = 0;

    int status = play(turn, error);

    /* Time lost to crashes and hangs is charged too, which steers away from known bugs. */
    turn_entry(turn)->spent +=
        (float)(search->stats.failures - failures) +
        (search_counts_runs(search) ? 1 : (float)(clock_now() - start) / (float)turn->length);
    return status;
}
