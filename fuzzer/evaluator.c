#include "fuzzer/evaluator.h"

#include <float.h>
#include <stdlib.h>

#include "fuzzer/exec/observations.h"

enum novelty {
    NOTHING_NEW,
    NEW_COUNT, /* a hit count, a value, or an edge that is new only in its seen-map */
    NEW_EDGE,
};

void evaluator_free(struct evaluator *evaluator)
{
    confirmer_close(&evaluator->confirmer);
    case_free(&evaluator->test);
    array_free(&evaluator->trace.features);
    array_free(&evaluator->again.features);
}

static int execute(struct evaluator *evaluator, const struct request *request, struct run *run,
                   struct error *error)
{
    struct search *search = evaluator->search;

    if (executor_run(search->executor, request, run, error) < 0)
        return -1;
    techniques_tell(evaluator->feedbacks, note_request, search, run);
    search->stats.execs += run->runs;
    search->stats.failures += run_failed(run);
    search->stats.incomplete_runs += run->incomplete_runs;
    search->stats.patch_hits += run->watched_hits;
    search->has_timed_out |= run->outcome == OUTCOME_TIMEOUT;
    return 0;
}

static void read_trace(const struct evaluator *evaluator, const struct run *run,
                       struct trace *trace)
{
    executor_features(evaluator->search->executor, &trace->features);
    trace->seen_map = run->targeted && !run_failed(run) ? SEEN_TARGETED : SEEN_ALL;
    trace->duration = search_counts_runs(evaluator->search) ? 0 : run->duration;
}

static void note_coverage(struct evaluator *evaluator, const struct trace *trace)
{
    techniques_tell(evaluator->feedbacks, note_coverage, evaluator->search, &trace->features);
}

/* Returns 1 if the run failed, but its test case does no harm. */
static int consult_oracles(struct evaluator *evaluator, const struct run *run, struct error *error)
{
    int harmless = 0;

    /* What only a failing run has covered counts as reached, but stays unseen, so that an input
       which gets there and survives is still kept. */
    if (run_failed(run)) {
        read_trace(evaluator, run, &evaluator->again);
        note_coverage(evaluator, &evaluator->again);
    }
    techniques_each(oracle, evaluator->oracles, examine) {
        if (case_is_injected(run->test) && !oracle->kind->sees_injected)
            continue;

        int answer = oracle->kind->examine(oracle->self, &evaluator->confirmer, run, error);

        if (answer < 0)
            return -1;
        harmless |= answer;
    }
    return harmless;
}

int evaluator_examine(struct evaluator *evaluator, struct run run, struct test_case test,
                      struct error *error)
{
    run.test = test;
    evaluator->search->stats.failures += run_failed(&run);
    return MIN(consult_oracles(evaluator, &run, error), 0);
}

static int measure(struct evaluator *evaluator, struct test_case test, uint64_t time_limit,
                   struct trace *trace, struct error *error)
{
    struct request request = {COMMAND_RUN, test, .time_limit = time_limit};
    struct run run;

    trace->features.count = 0;
    if (execute(evaluator, &request, &run, error) < 0)
        return -1;

    bool is_usable = !run.is_void && !run_failed(&run) && run.outcome != OUTCOME_REJECTED;

    if (is_usable)
        read_trace(evaluator, &run, trace);
    run.test = test;
    return consult_oracles(evaluator, &run, error) < 0 ? -1 : is_usable;
}

int evaluator_measure(struct evaluator *evaluator, struct test_case test, struct trace *trace,
                      struct error *error)
{
    return measure(evaluator, test, 0, trace, error);
}

static enum novelty novelty_of(const struct corpus *corpus, const struct trace *trace)
{
    enum novelty novelty = NOTHING_NEW;

    array_each(feature, &trace->features) {
        uint32_t slot = FEATURE_SLOT(*feature);

        if (corpus_has_seen(corpus, trace->seen_map, *feature))
            continue;
        if (slot < COUNTER_LIMIT && !corpus->pool->seen[SEEN_ALL][slot])
            return NEW_EDGE;
        novelty = NEW_COUNT;
    }
    return novelty;
}

/*
 * Marks as seen what the first run showed and the second did not, or it would be reported for ever.
 * Such an edge depends on more than the input, so from then on its count is ignored altogether.
 */
static void write_off_unstable(struct evaluator *evaluator, const struct trace *first,
                               const struct trace *again)
{
    struct corpus *corpus = &evaluator->search->corpus;
    uint32_t at = 0;

    array_each(feature, &first->features) {
        uint32_t slot = FEATURE_SLOT(*feature);

        while (at < again->features.count && again->features.items[at] < *feature)
            at++;
        if (corpus_has_seen(corpus, first->seen_map, *feature) ||
            (at < again->features.count && again->features.items[at] == *feature))
            continue;
        techniques_tell(evaluator->feedbacks, note_unstable, evaluator->search, *feature);
        corpus->pool->seen[SEEN_ALL][slot] = corpus->pool->seen[first->seen_map][slot] = UINT8_MAX;
    }
}

/* A slow entry is charged in advance, or its first turn could take seconds. */
static float advance_charge(const struct search *search, const struct trace *trace)
{
    double slowness = (double)trace->duration / (2 * MAX(search->run_time, (double)MILLISECOND));
    double most = trace->seen_map == SEEN_TARGETED ? LARGEST_AIMED_CHARGE : FLT_MAX;

    return (float)MIN(slowness * slowness, most);
}

static int keep(struct evaluator *evaluator, const struct trace *trace, enum novelty novelty,
                enum origin origin, struct error *error)
{
    struct search *search = evaluator->search;
    struct test_case test = case_view(&evaluator->test);

    /* A grown input would slow each of its turns, and every later campaign that reads it. */
    if (origin == FROM_MUTATION && test.input.size > search->max_size)
        return 0;
    note_coverage(evaluator, trace);
    if (origin != FROM_CORPUS_FOLDER && recorder_save_case(evaluator->recorder, test, error) < 0)
        return -1;
    /* Its mutants would not meet the failure, and an input that needs none is still news. */
    if (case_is_injected(test))
        return 0;
    if (origin == FROM_MUTATION && !search_uses(search, "keeping")) {
        corpus_mark_seen(&search->corpus, trace);
        return 0;
    }
    if (!corpus_has_room(&search->corpus, test.input.size))
        return error_set(error,
                         "the corpus has reached the limit of %d inputs or %u MB\n"
                         "Shrink it with gimlet merge, or lower --max-len.",
                         CORPUS_LIMIT, POOL_BYTES >> 20);
    techniques_tell(evaluator->feedbacks, note_kept, search, trace, novelty == NEW_EDGE);

    uint32_t entry = corpus_add(&search->corpus, test, trace);

    search->corpus.entries.items[entry].spent = advance_charge(search, trace);
    return 1;
}

static int run_and_keep(struct evaluator *evaluator, struct test_case test, enum origin origin,
                        uint64_t time_limit, struct error *error)
{
    struct trace *trace = &evaluator->trace;

    case_assign(&evaluator->test, test);

    int status = measure(evaluator, case_view(&evaluator->test), time_limit, trace, error);
    enum novelty novelty = status > 0 ? novelty_of(&evaluator->search->corpus, trace) : NOTHING_NEW;

    return novelty == NOTHING_NEW ? MIN(status, 0) : keep(evaluator, trace, novelty, origin, error);
}

int keep_if_interesting(struct evaluator *evaluator, struct test_case test, enum origin origin,
                        struct error *error)
{
    return run_and_keep(evaluator, test, origin, 0, error);
}

int evaluator_try_mutant(struct evaluator *evaluator, struct test_case test, uint64_t time_limit,
                         struct error *error)
{
    return run_and_keep(evaluator, test, FROM_MUTATION, time_limit, error);
}

/* The batch left only the slots around the new features, so a second run gives the whole trace, and
   shows which of them the input alone accounts for. */
static int keep_mutant(struct evaluator *evaluator, const struct run *run, struct error *error)
{
    const struct corpus *corpus = &evaluator->search->corpus;
    struct trace *first = &evaluator->trace, *again = &evaluator->again;

    read_trace(evaluator, run, first);

    enum novelty claimed = novelty_of(corpus, first);
    int status = evaluator_measure(evaluator, case_view(&evaluator->test), again, error);

    if (status < 0)
        return -1;
    if (status == 0)
        again->features.count = 0;
    note_coverage(evaluator, first);
    write_off_unstable(evaluator, first, again);

    enum novelty novelty = novelty_of(corpus, again);

    /* An edge that a process takes only once, as in lazy set-up, is still this input's doing. */
    if (novelty == NOTHING_NEW && (claimed != NEW_EDGE || status == 0))
        return 0;
    return keep(evaluator, again, novelty, FROM_MUTATION, error);
}

int evaluator_run_batch(struct evaluator *evaluator, struct request *request, struct run *run,
                        struct error *error)
{
    techniques_tell(evaluator->oracles, prepare, &evaluator->confirmer, request);
    if (execute(evaluator, request, run, error) < 0)
        return -1;
    /* The executor's next request overwrites the original. */
    if (run->outcome != OUTCOME_DONE) {
        case_assign(&evaluator->test, run->test);
        run->test = case_view(&evaluator->test);
    }
    if (run->outcome == OUTCOME_NEW)
        return keep_mutant(evaluator, run, error);

    int harmless = consult_oracles(evaluator, run, error);

    return harmless > 0 ? keep_if_interesting(evaluator, run->test, FROM_MUTATION, error)
                        : harmless;
}

int evaluator_catch_up(struct evaluator *evaluator, bool is_last, struct error *error)
{
    techniques_each(oracle, evaluator->oracles, catch_up) {
        int status;

        do {
            struct test_case harmless = {0};

            status = oracle->kind->catch_up(oracle->self, &evaluator->confirmer, is_last, &harmless,
                                            error);
            if (status < 0 || (harmless.input.data &&
                               keep_if_interesting(evaluator, harmless, FROM_MUTATION, error) < 0))
                return -1;
        } while (status && is_last);
    }
    return 0;
}
