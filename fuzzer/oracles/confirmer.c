#include "fuzzer/oracles/confirmer.h"

#include <stdlib.h>

#include "fuzzer/exec/guidance.h"
#include "fuzzer/triage/minimize.h"

/* Where runs are counted, these keep the minimising of a slow test case short. */
enum {
    BYTES_PER_TEST = 4096,
    COST_OF_COMPARING_FILLS = 8,
    FEWEST_TESTS = 24,
};

/* A finding whose folder has just been made. */
struct fresh_finding {
    uint64_t variant;
    bool is_leak;
};

typedef ARRAY(struct fresh_finding) fresh_array;

int confirmer_open(struct confirmer *confirmer, struct search *search, const struct store *store,
                   struct finding_listener listener, struct error *error)
{
    *confirmer = (struct confirmer){search, .store = store, .listener = listener};
    return replayer_open(&confirmer->replayer, search->target, error);
}

void confirmer_close(struct confirmer *confirmer)
{
    replayer_close(&confirmer->replayer);
    routes_free(&confirmer->routes);
    table_free(&confirmer->lines_shown);
    faults_free(&confirmer->quick_faults);
    case_free(&confirmer->suspect);
    case_free(&confirmer->smaller);
    footprint_free(&confirmer->footprint);
    buffer_free(&confirmer->hints);
    table_free(&confirmer->bugs);
}

void confirmer_glimpse(struct confirmer *confirmer, const struct run *run, struct fault *fault)
{
    struct run bare = *run;

    bare.output = (struct bytes){0};
    fault_examine(fault, confirmer->replayer.examiner, confirmer->search->executor, &bare);
}

void confirmer_glimpse_all(struct confirmer *confirmer, const struct run *run, fault_array *faults)
{
    struct run bare = *run;

    bare.output = (struct bytes){0};
    faults_examine(faults, confirmer->replayer.examiner, confirmer->search->executor, &bare);
}

static void read_footprint(const struct search *search, const struct executor *executor,
                           struct bytes input, struct footprint *footprint)
{
    footprint_read(
        footprint, executor, executor_watched(search->executor),
        hash_combine(search->target->program.identity, hash_bytes(input.data, input.size)));
}

void confirmer_footprint(const struct confirmer *confirmer, const struct run *run,
                         struct footprint *footprint)
{
    read_footprint(confirmer->search, confirmer->search->executor, run->test.input, footprint);
}

static int describe(struct confirmer *confirmer, struct finding *finding, struct error *error)
{
    buffer_clear(&confirmer->hints);

    int status = confirmer->listener.explain(confirmer->listener.context, finding->test,
                                             &confirmer->hints, error);

    finding->hints = buffer_bytes(&confirmer->hints);
    return status;
}

/* The search's executor is much faster than a replay, since it writes no report. */
static int ask_quickly(void *context, struct test_case test, const struct fault **fault,
                       struct error *error)
{
    struct confirmer *confirmer = context;
    struct request request = {COMMAND_RUN, test, .fresh = true};
    struct run run;

    if (executor_run(confirmer->search->executor, &request, &run, error) < 0)
        return -1;
    confirmer_glimpse_all(confirmer, &run, &confirmer->quick_faults);
    *fault = confirmer->quick_faults.items;
    return (int)confirmer->quick_faults.count;
}

uint64_t minimizing_tests(struct test_case test)
{
    uint64_t cost = 1 + test.input.size / BYTES_PER_TEST;

    if (test.extras && test.extras->compares_fills)
        cost *= COST_OF_COMPARING_FILLS;
    return MAX(MINIMIZE_TESTS / cost, (uint64_t)FEWEST_TESTS);
}

/* Many findings must neither crowd the search out nor make it end late. */
static struct minimizer minimizing_budget(const struct confirmer *confirmer)
{
    const struct search *search = confirmer->search;
    uint64_t now = clock_now(), earned = MINIMIZE_TIME + (now - search->started) / 4;
    uint64_t time = MIN(MINIMIZE_TIME, earned - MIN(earned, confirmer->minimizing_time));

    if (search_counts_runs(search))
        return (struct minimizer){.tests_left = minimizing_tests(case_view(&confirmer->suspect))};
    return (struct minimizer){.deadline = search->deadline
                                              ? MIN(now + time, search->deadline + LONGEST_OVERTIME)
                                              : now + time,
                              .tests_left = UINT64_MAX};
}

/* A folder that an older version named goes on under that name. */
static struct fault as_named(const struct confirmer *confirmer, const struct fault *fault)
{
    struct fault former = *fault;

    former.bug = fault->former_bug;
    return former.bug && finding_exists(confirmer->store, &former) ? former : *fault;
}

/* Whichever question makes the test case smaller, the result must answer the real one alike. */
static int shrink(struct confirmer *confirmer, struct question question, struct fresh_finding fresh,
                  struct error *error)
{
    bool is_plain = question.context == &confirmer->replayer && !fresh.is_leak;
    struct question quick = is_plain ? (struct question){ask_quickly, confirmer} : question;
    const string_array *allowed = &confirmer->search->options->allowed_options;
    struct minimizer budget = minimizing_budget(confirmer);
    struct owned_case *smaller = &confirmer->smaller;
    char before[HASH_NAME_SIZE], after[HASH_NAME_SIZE];
    uint64_t start = clock_now();
    const struct fault *fault;

    case_assign(smaller, case_view(&confirmer->suspect));
    case_name(case_view(smaller), before);
    if (minimize_options(quick, fresh.variant, allowed, smaller, error) < 0 ||
        minimize_case(quick, fresh.variant, smaller, budget, error) < 0)
        return -1;
    confirmer->minimizing_time += clock_now() - start;
    case_name(case_view(smaller), after);
    if (hash_text(before) == hash_text(after))
        return 0;

    int failed = question_shows(question, case_view(smaller), fresh.variant, &fault, error);

    if (failed <= 0)
        return failed;

    struct fault named = as_named(confirmer, fault);
    struct finding finding = {&named, case_view(smaller), true, confirmer->search->target, {0}};

    return describe(confirmer, &finding, error) < 0
               ? -1
               : finding_save_smaller(confirmer->store, &finding, error);
}

/* Returns 1 if it made the finding's folder, and a smaller input is wanted. */
static int record(struct confirmer *confirmer, const struct fault *fault, bool reproduced,
                  struct error *error)
{
    struct fault named = as_named(confirmer, fault);
    struct finding finding = {
        &named, case_view(&confirmer->suspect), reproduced, confirmer->search->target, {0}};
    uint32_t was_reproduced = table_get(&confirmer->bugs, fault->bug);
    bool is_first = was_reproduced == NONE;

    if (!is_first && !reproduced)
        return 0;
    if (was_reproduced == true)
        return finding_save_route(confirmer->store, &finding, error);
    table_put(&confirmer->bugs, fault->bug, reproduced);

    int made = describe(confirmer, &finding, error) < 0
                   ? -1
                   : finding_save(confirmer->store, &finding, error);

    if (made < 0 || !is_first)
        return made;

    int is_minor = confirmer->listener.found(confirmer->listener.context, &finding, made, error);

    return is_minor < 0 ? -1 : made && !is_minor;
}

static int record_all(struct confirmer *confirmer, const struct fault *faults, int count,
                      fresh_array *fresh, struct error *error)
{
    for (const struct fault *fault = faults; fault < faults + count; fault++) {
        table_add(&confirmer->lines_shown, fault_line(fault));
        confirmer->has_shown_end |= !fault->is_recovered && fault->outcome != OUTCOME_LEAK;
        if (!routes_add(&confirmer->routes, fault, &confirmer->footprint) &&
            table_get(&confirmer->bugs, fault->bug) == true)
            continue;
        confirmer->inputs_kept++;

        int made = record(confirmer, fault, true, error);

        if (made < 0)
            return -1;
        /* Each test of a hang would take the whole timeout. */
        if (made && fault->outcome < OUTCOME_TIMEOUT)
            array_push(fresh, {fault->variant, fault->outcome == OUTCOME_LEAK});
    }
    return 0;
}

static int ask_in_time(struct confirmer *confirmer, struct question question,
                       const struct fault **faults, struct error *error)
{
    const struct search *search = confirmer->search;
    struct replayer *replayer = &confirmer->replayer;
    struct test_case test = case_view(&confirmer->suspect);
    /* One hang is waited for however late it comes, since a check that is cut short finds none. */
    bool may_be_late = question.context == replayer && !confirmer->has_waited;
    uint64_t end = may_be_late ? MAX(search->deadline, clock_now()) : search->deadline;

    if (search->deadline)
        replayer->deadline = end + LONGEST_OVERTIME + search->target->setup_time +
                             HANG_FACTOR * target_time_limit(search->target);

    int count = question.ask(question.context, test, faults, error);

    confirmer->has_waited |= may_be_late && replayer->run.outcome == OUTCOME_TIMEOUT;
    if (count > 0 && question.context == replayer)
        read_footprint(search, replayer->executor, test.input, &confirmer->footprint);
    else
        confirmer->footprint.edges.count = confirmer->footprint.changed.count = 0;
    return count;
}

int confirm(struct confirmer *confirmer, struct question question, struct test_case test,
            struct error *error)
{
    const struct search *search = confirmer->search;
    bool shrinks = !search->options->skips_minimizing && search_uses(search, "minimizing");
    uint64_t start = clock_now(), kept = confirmer->inputs_kept;
    const struct fault *faults;
    fresh_array fresh = {0};

    case_assign(&confirmer->suspect, test);
    table_clear(&confirmer->lines_shown);
    confirmer->has_shown_end = false;

    int count = ask_in_time(confirmer, question, &faults, error);
    int status = count <= 0 ? count : record_all(confirmer, faults, count, &fresh, error);

    if (confirmer->inputs_kept == kept) {
        confirmer->wasted_time += clock_now() - start;
        confirmer->wasted_checks++;
    }
    array_each(finding, &fresh)
        if (status == 0 && shrinks)
            status = shrink(confirmer, question, *finding, error);
    array_free(&fresh);
    /* The oracles borrow the replayer, and would take a run that is cut short for harmless. */
    confirmer->replayer.deadline = 0;
    return status < 0 ? -1 : count > 0;
}

int confirm_by_replay(struct confirmer *confirmer, struct test_case test, struct error *error)
{
    return confirm(confirmer, replay_question(&confirmer->replayer), test, error);
}

int confirm_on_own_budget(struct confirmer *confirmer, struct test_case test, struct error *error)
{
    uint64_t time = confirmer->wasted_time, checks = confirmer->wasted_checks;
    int failed = confirm_by_replay(confirmer, test, error);

    confirmer->wasted_time = time;
    confirmer->wasted_checks = checks;
    return failed;
}

int confirm_unreproduced(struct confirmer *confirmer, const struct fault *fault,
                         struct error *error)
{
    return MIN(record(confirmer, fault, false, error), 0);
}

bool confirmer_has_time(const struct confirmer *confirmer)
{
    const struct search *search = confirmer->search;

    if (search_counts_runs(search))
        return confirmer->wasted_checks <
               FREE_CHECKS + search_runs(search) / RUNS_PER_CHECK / CHECK_SHARE;
    return confirmer->wasted_time <
           CHECK_ALLOWANCE_MS * MILLISECOND + (clock_now() - search->started) / CHECK_SHARE;
}
