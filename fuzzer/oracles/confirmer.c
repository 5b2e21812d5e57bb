#include "fuzzer/oracles/confirmer.h"

#include "fuzzer/triage/minimize.h"

int confirmer_open(struct confirmer *confirmer, struct search *search, const struct store *store,
                   struct finding_listener listener, struct error *error)
{
    *confirmer = (struct confirmer){search, .store = store, .listener = listener};
    return replayer_open(&confirmer->replayer, search->target, error);
}

void confirmer_close(struct confirmer *confirmer)
{
    replayer_close(&confirmer->replayer);
    fault_free(&confirmer->quick_fault);
    case_free(&confirmer->suspect);
    buffer_free(&confirmer->hints);
    table_free(&confirmer->bugs);
}

void confirmer_glimpse(struct confirmer *confirmer, const struct run *run, struct fault *fault)
{
    struct run bare = *run;

    bare.output = (struct bytes){0};
    fault_examine(fault, confirmer->replayer.examiner, confirmer->search->executor, &bare);
}

static int describe(struct confirmer *confirmer, struct finding *finding, struct error *error)
{
    buffer_clear(&confirmer->hints);
    finding->test = case_view(&confirmer->suspect);
    finding->target = confirmer->search->target;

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
    *fault = &confirmer->quick_fault;
    if (run_failed(&run))
        confirmer_glimpse(confirmer, &run, &confirmer->quick_fault);
    return run_failed(&run);
}

static int minimize_suspect(struct confirmer *confirmer, struct question question,
                            struct error *error)
{
    struct minimizer budget = {.deadline = clock_now() + MINIMIZE_TIME, .tests_left = UINT64_MAX};
    const struct fault *fault;
    int failed = question.ask(question.context, case_view(&confirmer->suspect), &fault, error);

    if (search_counts_runs(confirmer->search))
        budget = (struct minimizer){.tests_left = MINIMIZE_TESTS};
    return failed <= 0
               ? failed
               : minimize_case(question, fault->variant, &confirmer->suspect, budget, error);
}

/* Whichever question makes the test case smaller, the result must answer the real one alike. */
static int shrink(struct confirmer *confirmer, struct question question, const struct fault *fault,
                  struct error *error)
{
    bool is_plain = question.context == &confirmer->replayer && fault->outcome != OUTCOME_LEAK;
    uint64_t variant = fault->variant;
    char before[HASH_NAME_SIZE], after[HASH_NAME_SIZE];

    case_name(case_view(&confirmer->suspect), before);
    if (minimize_suspect(confirmer, is_plain ? (struct question){ask_quickly, confirmer} : question,
                         error) < 0)
        return -1;
    case_name(case_view(&confirmer->suspect), after);
    if (hash_text(before) == hash_text(after))
        return 0;

    int failed = question.ask(question.context, case_view(&confirmer->suspect), &fault, error);

    if (failed <= 0 || fault->variant != variant)
        return MIN(failed, 0);

    struct finding finding = {fault, .reproduced = true};

    return describe(confirmer, &finding, error) < 0
               ? -1
               : finding_save_smaller(confirmer->store, &finding, error);
}

/* Returns 1 if it wrote the finding's folder. */
static int record(struct confirmer *confirmer, const struct fault *fault, bool reproduced,
                  struct error *error)
{
    struct finding finding = {fault, .reproduced = reproduced};
    int written = describe(confirmer, &finding, error) < 0
                      ? -1
                      : finding_save(confirmer->store, &finding, error);

    if (written < 0 ||
        (!written && reproduced && finding_save_variant(confirmer->store, &finding, error) < 0))
        return -1;
    if (table_add(&confirmer->bugs, fault->bug) &&
        confirmer->listener.found(confirmer->listener.context, &finding, written, error) < 0)
        return -1;
    return written;
}

int confirm(struct confirmer *confirmer, struct question question, struct test_case test,
            struct error *error)
{
    const struct search *search = confirmer->search;
    uint64_t start = clock_now();
    const struct fault *fault;

    case_assign(&confirmer->suspect, test);

    int failed = question.ask(question.context, case_view(&confirmer->suspect), &fault, error);

    if (failed <= 0 || table_get(&confirmer->bugs, fault->bug) != NONE) {
        confirmer->wasted_time += clock_now() - start;
        confirmer->wasted_checks++;
    }
    if (failed <= 0)
        return failed;

    int written = record(confirmer, fault, true, error);
    /* Each test of a hang would take the whole timeout. */
    bool shrinks = written > 0 && fault->outcome < OUTCOME_TIMEOUT &&
                   !search->options->skips_minimizing && search_uses(search, "minimizing");

    return written < 0 || (shrinks && shrink(confirmer, question, fault, error) < 0) ? -1 : 1;
}

int confirm_by_replay(struct confirmer *confirmer, struct test_case test, struct error *error)
{
    return confirm(confirmer, replay_question(&confirmer->replayer), test, error);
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
