/*
 * Faults in the handling of failed calls. An entry is run once to list its calls that could fail,
 * and then once for each that is chosen: the first, second and last of every context, nearest the
 * change first. A fault counts if an error branch shows that the program meant to survive.
 */
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "fuzzer/exec/checking.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/oracles/agenda.h"
#include "fuzzer/oracles/oracle.h"
#include "fuzzer/triage/failed_call.h"
#include "graph/distance.h"

enum {
    /* A trial's rank is its context's remoteness, plus this for each earlier trial of it. */
    RANK_OF_REPEAT = 6,
    RANK_OF_BRANCH = 4, /* between a caller and the change; a caller further out adds 1 */
    FARTHEST_RANK = 64,
    TRIALS_OF_CHANGED = 48, /* of a context that comes through a changed function */
    TRIALS_OF_OTHER = 6,
    TRIALS_PER_LISTING = 3,
    NEIGHBOURS_TRIED = 16,
    COST_OF_TIMEOUT = 100 * RUNS_PER_CHECK, /* where runs are counted, it lasts its whole limit */
    SLOWER_WHEN_FAILING = 20,               /* past this, a run is taken for a hang */
};

struct trial {
    uint32_t entry, rank;
    struct injection injection;
    int64_t balance;   /* of the run without the failure, */
    uint64_t duration; /* as is this */
    uint64_t context;
};

struct injector {
    struct agenda agenda;
    struct executor *executor;
    uint32_t module_count;
    struct table distances;    /* by a function's name: 0 if it changed, else more the further */
    struct table trial_counts; /* by context */
    struct table covered;      /* slots that injected runs have set */
    struct table judged;       /* glimpses, each with its site, and contexts that seemed to leak */
    ARRAY(struct trial) trials;
    uint32_t since_listing;
    uint32_t step_cost; /* in runs */
    fallible_call_array calls;
    index_array features;
    struct owned_case test;
    struct fault glimpse;
    struct target *base;
    struct replayer on_base;
};

static void injector_close(void *self)
{
    struct injector *injector = self;

    agenda_free(&injector->agenda);
    executor_free(injector->executor);
    table_free(&injector->distances);
    table_free(&injector->trial_counts);
    table_free(&injector->covered);
    table_free(&injector->judged);
    array_free(&injector->trials);
    array_free(&injector->calls);
    array_free(&injector->features);
    case_free(&injector->test);
    fault_free(&injector->glimpse);
    replayer_close(&injector->on_base);
    target_close(injector->base);
}

static void lower_distance(struct injector *injector, const struct map *map, uint32_t block,
                           uint32_t distance)
{
    uint64_t name = own_symbol_name(map_text(map, map_function_of(map, block)->symbol));

    table_put(&injector->distances, name, MIN(table_get(&injector->distances, name), distance));
}

/* To the entries of the changed functions, so that one which was inlined leaves its caller near. */
static void measure_functions(struct injector *injector, const struct program *program)
{
    const struct map *map = &program->map;
    index_array entries = {0};

    injector->module_count = injector->agenda.module_count;
    array_each(block, &injector->agenda.changed) {
        array_push(&entries, map_function_of(map, *block)->blocks.first);
        lower_distance(injector, map, *block, 0);
    }

    uint16_t *distances = distances_to(program, (struct indexes){entries.items, entries.count});

    for (uint32_t block = 0; block < map->blocks.count; block++)
        if (distances[block] < FARTHEST_RANK / RANK_OF_BRANCH)
            lower_distance(injector, map, block, distances[block] + 1U);
    free(distances);
    array_free(&entries);
}

static uint32_t remoteness(const struct injector *injector, const struct fallible_call *call)
{
    uint32_t least = FARTHEST_RANK;

    for (uint32_t i = 0; i < call->depth; i++) {
        uint32_t distance = table_get(&injector->distances, call->callers[i]);

        if (distance != NONE)
            least = MIN(least, i + distance * RANK_OF_BRANCH);
    }
    return least;
}

static void plan_trial(struct injector *injector, const struct fallible_call *call,
                       struct trial trial)
{
    uint32_t known = table_get(&injector->trial_counts, call->context);
    uint32_t count = known == NONE ? 0 : known, rank = remoteness(injector, call);

    if ((call->ordinal > 1 && !call->is_last) ||
        count >= (rank < CALLERS_LISTED ? TRIALS_OF_CHANGED : TRIALS_OF_OTHER))
        return;
    table_put(&injector->trial_counts, call->context, count + 1);
    trial.rank = rank + count * RANK_OF_REPEAT;
    trial.injection = call->injection;
    trial.context = call->context;
    array_push(&injector->trials, trial);
}

static int run_request(struct injector *injector, const struct request *request, struct run *run,
                       struct error *error)
{
    if (executor_run(injector->executor, request, run, error) < 0)
        return -1;
    injector->step_cost = run->outcome == OUTCOME_TIMEOUT ? COST_OF_TIMEOUT : RUNS_PER_CHECK;
    return 0;
}

static int list_calls(struct injector *injector, const struct search *search, uint32_t entry,
                      struct error *error)
{
    struct request request = {COMMAND_RUN, corpus_case(&search->corpus, entry), .fresh = true,
                              .lists_calls = true};
    struct run run;

    injector->since_listing = 0;
    if (run_request(injector, &request, &run, error) < 0)
        return -1;
    if (run.is_void || run_failed(&run))
        return 0;

    struct trial trial = {entry, .balance = executor_check_results(injector->executor)->balance,
                          .duration = run.duration};

    if (injector->module_count != injector->agenda.module_count)
        measure_functions(injector, &search->target->program);
    executor_calls(injector->executor, &injector->calls);
    array_each(call, &injector->calls)
        plan_trial(injector, call, trial);
    return 0;
}

/* Returns whether the executor's last run set a counter that no run had set. */
static bool note_coverage(struct injector *injector, const struct search *search,
                          const struct executor *executor)
{
    bool is_new = false;

    executor_features(executor, &injector->features);
    array_each(feature, &injector->features)
        if (!search->corpus.pool->seen[SEEN_ALL][FEATURE_SLOT(*feature)])
            is_new |= table_add(&injector->covered, FEATURE_SLOT(*feature));
    return is_new;
}

static bool is_in_changed_block(const struct injector *injector, const struct map *map,
                                const struct frame *frame)
{
    array_each(block, &injector->agenda.changed)
        range_each(i, map->blocks.items[*block].lines) {
            struct place place = map->lines.items[i].place;

            if (place.line == frame->line &&
                strcmp(path_base(map_text(map, place.file)), path_base(frame->file)) == 0)
                return true;
        }
    return false;
}

/* Whether changed code makes the call, itself or by a wrapper whose result it then faults on. */
static bool change_makes_call(const struct injector *injector, const struct replayer *head)
{
    const struct fault *fault = &head->fault;
    uint32_t culprit = fault->site == NONE ? NONE : fault->stack.items[fault->site].own;

    array_each(frame, &head->failed_call)
        if (frame->own != NONE && (frame == head->failed_call.items || frame->own == culprit) &&
            is_in_changed_block(injector, &head->target->program.map, frame))
            return true;
    return false;
}

static bool comes_through(void *caller, frame_array callers)
{
    array_each(frame, &callers)
        if (strcmp(frame->function, ((const struct frame *)caller)->function) == 0)
            return true;
    return false;
}

/* Returns 1 if the base survives each of these failures, and means to for one of them. */
static int base_survives(struct injector *injector, const injection_array *injections,
                         struct error *error)
{
    struct extras extras = injector->test.extras;
    struct test_case test = {buffer_bytes(&injector->test.input), &extras};
    int handles_any = 0;

    for (uint32_t i = 0; i < MIN(injections->count, NEIGHBOURS_TRIED); i++) {
        bool has_failed;

        extras.injection = injections->items[i];

        int handled = failed_call_is_handled(&injector->on_base, test, &has_failed, error);

        if (handled < 0 || has_failed)
            return MIN(handled, 0);
        handles_any |= handled;
    }
    return handles_any;
}

/* A call that the base lacks is held to the standard of those below its nearest caller there. */
static int base_handles_neighbours(struct injector *injector, const frame_array *callers,
                                   struct error *error)
{
    injection_array neighbours = {0};
    int status = 0;

    for (uint32_t i = 0; i < callers->count && status == 0 && !neighbours.count; i++)
        status = failed_call_list_alike(&injector->on_base, case_view(&injector->test),
                                        comes_through, &callers->items[i], &neighbours, error);
    if (status == 0)
        status = base_survives(injector, &neighbours, error);
    array_free(&neighbours);
    return status;
}

/* Then the change has taken the handler away, or has added a call without one. */
static int base_handles_it(struct injector *injector, const struct confirmer *confirmer,
                           struct error *error)
{
    const struct search *search = confirmer->search;
    bool has_failed;

    if (!search->options->base)
        return 0;
    if (!injector->base && (!(injector->base = target_open(search->options->base, error)) ||
                            replayer_open(&injector->on_base, injector->base, error) < 0))
        return -1;

    int handled =
        failed_call_is_handled(&injector->on_base, case_view(&injector->test), &has_failed, error);

    if (handled >= 0 && !injector->on_base.was_injected && !has_failed &&
        change_makes_call(injector, &confirmer->replayer))
        return base_handles_neighbours(injector, &confirmer->replayer.failed_call, error);
    return handled <= 0 ? handled : !has_failed;
}

static int judge(struct injector *injector, struct confirmer *confirmer, struct error *error)
{
    struct test_case test = case_view(&injector->test);
    bool has_failed;
    int is_bug = failed_call_is_handled(&confirmer->replayer, test, &has_failed, error);

    if (is_bug < 0 || !has_failed)
        return MIN(is_bug, 0);
    if (!is_bug)
        is_bug = base_handles_it(injector, confirmer, error);
    if (is_bug > 0)
        is_bug = confirm_on_own_budget(confirmer, test, error);
    return MIN(is_bug, 0);
}

/* Saved test cases come this way when a campaign resumes, and need not be found again. */
static int examine(void *self, struct confirmer *confirmer, const struct run *run,
                   struct error *error)
{
    struct injector *injector = self;

    if (!case_is_injected(run->test) || run->is_void)
        return 0;
    if (!run_failed(run)) {
        note_coverage(injector, confirmer->search, confirmer->search->executor);
        return 0;
    }
    case_assign(&injector->test, run->test);
    return judge(injector, confirmer, error);
}

static struct trial take_trial(struct injector *injector)
{
    struct trial *best = injector->trials.items;

    array_each(trial, &injector->trials)
        if (trial->rank < best->rank)
            best = trial;

    struct trial taken = *best;

    *best = injector->trials.items[--injector->trials.count];
    return taken;
}

static bool is_new_failure(struct injector *injector, struct confirmer *confirmer,
                           const struct run *run)
{
    fault_examine(&injector->glimpse, confirmer->replayer.examiner, injector->executor, run);
    return table_add(&injector->judged,
                     hash_combine(injector->glimpse.variant, injector->test.extras.injection.site));
}

/* Returns 1 if the run survived and reached new code. */
static int run_trial(struct injector *injector, struct confirmer *confirmer, struct error *error)
{
    const struct search *search = confirmer->search;
    struct trial trial = take_trial(injector);
    struct run run;

    injector->since_listing++;
    case_assign(&injector->test, corpus_case(&search->corpus, trial.entry));
    injector->test.extras.injection = trial.injection;

    struct request request = {COMMAND_RUN, case_view(&injector->test), .fresh = true};

    if (!search_counts_runs(search))
        request.time_limit = MIN(LEAST_TIMEOUT + SLOWER_WHEN_FAILING * trial.duration,
                                 target_time_limit(search->target));
    if (run_request(injector, &request, &run, error) < 0)
        return -1;

    const struct check_results *results = executor_check_results(injector->executor);

    if (run.is_void || !results->failed_function[0])
        return 0;
    if (run_failed(&run))
        return is_new_failure(injector, confirmer, &run) ? judge(injector, confirmer, error) : 0;

    bool is_new = note_coverage(injector, search, injector->executor);
    bool may_leak = target_checks_leaks(search->target) && results->balance > trial.balance;
    /* One handler may leak only at a later call, as after the second realloc() of a buffer. */
    uint64_t leak = hash_combine(trial.context, (uint64_t)MIN(results->balance - trial.balance, 2));

    if (may_leak && (table_add(&injector->judged, leak) || is_new) &&
        judge(injector, confirmer, error) < 0)
        return -1;
    return is_new;
}

enum step {
    STEP_FAILED = -1,
    STEP_TAKEN,
    STEP_FOUND_CODE,
    STEP_NONE_LEFT,
};

static enum step take_step(struct injector *injector, struct confirmer *confirmer,
                           struct error *error)
{
    const struct search *search = confirmer->search;
    bool lists = !injector->trials.count || injector->since_listing >= TRIALS_PER_LISTING;
    uint32_t entry = lists ? agenda_take(&injector->agenda, search) : NONE;

    if (!injector->executor &&
        !(injector->executor =
              executor_create(search->target, (struct executor_plan){.role = ROLE_SEARCH}, error)))
        return STEP_FAILED;
    if (entry != NONE)
        return list_calls(injector, search, entry, error);
    return injector->trials.count ? run_trial(injector, confirmer, error) : STEP_NONE_LEFT;
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    struct injector *injector = self;
    enum step step = STEP_TAKEN;

    if (!agenda_is_on(&injector->agenda, confirmer->search, CHECK_INJECTED))
        return 0;
    while (step == STEP_TAKEN) {
        int has_time = agenda_begin_step(&injector->agenda, confirmer, is_last, error);

        if (has_time <= 0)
            return has_time;
        injector->step_cost = 0;
        step = take_step(injector, confirmer, error);
        agenda_end_step(&injector->agenda, confirmer, injector->step_cost);
    }
    if (step == STEP_FOUND_CODE)
        *harmless = case_view(&injector->test);
    return step == STEP_NONE_LEFT ? 0 : step;
}

const struct oracle oracle_injected = {
    .size = sizeof(struct injector),
    .sees_injected = true,
    .close = injector_close,
    .examine = examine,
    .catch_up = catch_up,
};
