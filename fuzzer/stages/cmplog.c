/* Logs the entry's comparisons, and tries the edits that input-to-state makes of them. */
#include "fuzzer/stages/stage.h"

/* What a kind of batch has found lately, and in how many runs. */
struct yield {
    double edges, runs;
};

struct cmplog_stage {
    struct executor *executor; /* with every hook armed; NULL if the stage is off */
    struct cmplog log;
    struct input_to_state planner;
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

    stage->planner = (struct input_to_state){&search->target->program,
                                             search->corpus.pool,
                                             &turn->dictionary,
                                             &search->rng,
                                             any_cares_for,
                                             .context = turn->evaluator->feedbacks};
    stage->planner.decodes = search_uses(search, "encodings");
    turn->input_to_state = &stage->planner;
    if (!search_uses(search, "comparisons"))
        return 0;
    turn->logger = stage->executor = executor_create(search->target, plan, error);
    return stage->executor ? 0 : -1;
}

static void stage_close(void *self)
{
    struct cmplog_stage *stage = self;

    executor_free(stage->executor);
    cmplog_free(&stage->log);
    input_to_state_free(&stage->planner);
}

/* Edits get as much of a turn as their recent finds have earned, against those of havoc. */
static uint32_t edit_budget(const struct cmplog_stage *stage)
{
    double lead = (1 + stage->edits.edges) / (MOST_EDITS + stage->edits.runs) /
                  ((1 + stage->mutants.edges) / (MOST_EDITS + stage->mutants.runs));

    return (uint32_t)MIN(MAX(USUAL_EDITS * lead, LEAST_EDITS), MOST_EDITS);
}

static int solve(void *self, struct turn *turn, struct error *error)
{
    struct cmplog_stage *stage = self;
    struct run run;

    if (!turn_may_edit(turn, "comparisons") || turn->is_opening ||
        turn_entry(turn)->turns_since_opening++ % TURNS_PER_CMPLOG)
        return 0;

    int logged = turn_log(turn, stage->executor, turn->request.test, &stage->log, &run, error);

    if (logged <= 0)
        return logged;
    turn->log = &stage->log;
    turn->is_brief = !turn->earlier_turns && turn_entry(turn)->is_shallow;
    input_to_state_plan(&stage->planner,
                        &(struct problem){&stage->log, turn->request.test.input,
                                          turn->search->max_size,
                                          turn->is_brief ? 0 : edit_budget(stage)},
                        turn->hints);
    if (turn_try_edits(turn, 0, error) < 0)
        return -1;
    input_to_state_forgo(&stage->planner, turn->request.first_edit);
    return 0;
}

static int note_batch(void *self, struct turn *turn, const struct run *run, uint32_t child,
                      struct error *error)
{
    struct cmplog_stage *stage = self;
    struct yield *yield = turn->request.command == COMMAND_EDIT ? &stage->edits : &stage->mutants;
    uint32_t last_edit = turn->request.first_edit + run->runs - 1;
    double kept = YIELD_MEMORY / ((double)YIELD_MEMORY + run->runs);

    (void)error;
    /* Edits before this stage has run are not the planner's. */
    if (yield == &stage->edits && !turn->log)
        return 0;
    if (yield == &stage->edits && child != NONE)
        input_to_state_reward(&stage->planner, last_edit);
    if (yield == &stage->edits && run_failed(run))
        input_to_state_penalize(&stage->planner, last_edit);
    yield->runs = yield->runs * kept + run->runs;
    yield->edges = yield->edges * kept + turn->found_edge;
    if (child != NONE && turn->search->target->trace == TRACE_TRAPS) {
        struct entry *entry = &turn->search->corpus.entries.items[child];

        entry->is_shallow = entry->feature_count < turn->parent.features.count;
    }
    return 0;
}

const struct stage stage_cmplog = {
    .switches = "comparisons,encodings",
    .size = sizeof(struct cmplog_stage),
    .open = stage_open,
    .close = stage_close,
    .run = solve,
    .note_batch = note_batch,
};
