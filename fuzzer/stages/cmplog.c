/* Logs the entry's comparisons, and tries the edits that input-to-state makes of them. */
#include "fuzzer/stages/input_to_state.h"
#include "fuzzer/stages/stage.h"

/* What a kind of batch has found lately, and in how many runs. */
struct yield {
    double edges, runs;
};

struct cmplog_stage {
    struct executor *executor; /* with every hook armed; NULL if the stage is off */
    struct cmplog log;
    struct solver solver;
    struct yield edits, mutants;
};

static bool any_cares_for(const void *context, uint32_t hook)
{
    const feedback_set *feedbacks = context;

    techniques_each(feedback, feedbacks, cares_for)
        if (feedback->kind->cares_for(feedback->self, hook))
            return true;
    return false;
}

static int stage_open(void *self, struct turn *turn, struct error *error)
{
    struct cmplog_stage *stage = self;
    struct search *search = turn->search;
    struct executor_plan plan = {ROLE_SEARCH, arm_for_logging, &search->corpus.memory};

    stage->solver = (struct solver){&search->target->program,
                                    search->corpus.pool,
                                    &turn->dictionary,
                                    &search->rng,
                                    any_cares_for,
                                    .context = turn->evaluator->feedbacks};
    if (!search_uses(search, "comparisons"))
        return 0;
    stage->executor = executor_create(search->target, plan, error);
    return stage->executor ? 0 : -1;
}

static void stage_close(void *self)
{
    struct cmplog_stage *stage = self;

    executor_free(stage->executor);
    cmplog_free(&stage->log);
    solver_free(&stage->solver);
}

/* Edits get as much of a turn as their recent finds have earned, against those of random mutants.
 */
static uint32_t edit_budget(const struct cmplog_stage *stage)
{
    double lead = (1 + stage->edits.edges) / (MOST_EDITS + stage->edits.runs) /
                  ((1 + stage->mutants.edges) / (MOST_EDITS + stage->mutants.runs));

    return (uint32_t)MIN(MAX(USUAL_EDITS * lead, LEAST_EDITS), MOST_EDITS);
}

static int plan_edits(struct cmplog_stage *stage, struct turn *turn, struct error *error)
{
    struct run run;

    if (executor_run_case(stage->executor, turn->request.test, &run, error) < 0)
        return -1;
    turn->search->stats.execs++;
    /* A run that failed or ran out of time has still logged what came before. */
    if (run.is_void)
        return 0;
    executor_cmplog(stage->executor, &stage->log);
    solver_plan(&stage->solver,
                &(struct problem){&stage->log, turn->request.test.input, turn->search->max_size,
                                  turn->is_brief ? 0 : edit_budget(stage)},
                turn->hints);
    return 0;
}

static int try_edits(struct solver *solver, struct turn *turn, struct error *error)
{
    struct request *request = &turn->request;
    struct run run;

    request->command = COMMAND_EDIT;
    request->max_size = turn->search->max_size;
    turn_allow(turn, MOST_EDITS / RUNS_PER_TURN * turn->length);
    for (request->first_edit = 0; turn_has_time(turn); request->first_edit += run.runs) {
        request->runs =
            search_runs_left(turn->search, turn->hints->edit_count - request->first_edit);

        int kept = request->runs ? turn_run_batch(turn, &run, error) : 0;

        if (kept < 0 || !request->runs)
            return kept;
        if (kept)
            solver_reward(solver, request->first_edit + run.runs - 1);
        if (run_failed(&run))
            solver_penalize(solver, request->first_edit + run.runs - 1);
    }
    solver_forgo(solver, request->first_edit);
    return 0;
}

static int solve(void *self, struct turn *turn, struct error *error)
{
    struct cmplog_stage *stage = self;

    /* A custom mutator replaces all built-in changes: the harness may rely on what it makes. */
    if (!stage->executor || turn->search->target->handshake.has_custom_mutator ||
        turn->earlier_turns % TURNS_PER_CMPLOG)
        return 0;
    turn->is_brief = !turn->earlier_turns && turn_entry(turn)->is_shallow;
    return plan_edits(stage, turn, error) < 0 ? -1 : try_edits(&stage->solver, turn, error);
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    struct cmplog_stage *stage = self;
    struct yield *yield = turn->request.command == COMMAND_EDIT ? &stage->edits : &stage->mutants;
    double kept = YIELD_MEMORY / ((double)YIELD_MEMORY + run->runs);

    (void)error;
    yield->runs = yield->runs * kept + run->runs;
    yield->edges = yield->edges * kept + turn->found_edge;
    if (child != NONE && turn->search->target->trace == TRACE_TRAPS) {
        struct entry *entry = &turn->search->corpus.entries.items[child];

        entry->is_shallow = entry->feature_count < turn->parent.features.count;
    }
    return 0;
}

const struct stage stage_cmplog = {
    .switches = "comparisons",
    .size = sizeof(struct cmplog_stage),
    .open = stage_open,
    .close = stage_close,
    .run = solve,
    .note_batch = note_batch,
};
