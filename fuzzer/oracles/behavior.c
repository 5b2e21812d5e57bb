/*
 * Inputs for which the head gives back something else than the base. The seeds, the corpus and
 * mutants of what runs the change go through both. Thousands of inputs may show one difference, so
 * each is blamed on a changed hunk, and one input for each hunk is minimised and confirmed.
 */
#include <stdlib.h>

#include "fuzzer/exec/allowed_options.h"
#include "fuzzer/exec/guidance.h"
#include "fuzzer/exec/input_files.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/oracles/comparison.h"
#include "fuzzer/oracles/oracle.h"
#include "fuzzer/triage/minimize.h"

#define SHRINKING_TIME (400 * MILLISECOND)

enum {
    SUSPECT_LIMIT = 256,
    PARENT_LIMIT = 4096,
    KEPT_LIMIT = 128, /* inputs that join the corpus for a new pair of results */
    /* Blame goes by the runs that agree, so suspects wait for this many if there are more to come.
     */
    AGREEMENTS_WANTED = 200,
    /* Marks are guesses, so one in this many of the entries that meet none is compared too. */
    UNMARKED_ODDS = 4,
    /* A pair of results that has been seen may still have another cause. */
    KNOWN_PAIR_ODDS = 4,
    MUTANT_ROOM = 128,
    VALUES_CLASSIFIED = 256,
    TRIES_PER_PLACE = 2,
    /* A toss of a coin passes for a difference once in 2^(2 * rounds + 1) tries. */
    CONFIRMING_ROUNDS = 8,
};

struct suspect {
    struct owned_case test;
    const char *seed; /* its path, if it is a seed that the head refuses */
};

struct behavior {
    struct comparison comparison;
    struct input_files seeds;
    uint32_t next_seed, next_entry, agreements, kept;
    ARRAY(struct owned_case) parents;
    ARRAY(struct suspect) suspects;
    uint32_t next_suspect;
    struct table classes; /* of values, and of pairs of them, that have been seen */
    struct table tries;   /* by mark and labels */
    index_array blamed;   /* the marks of what has been reported */
    struct table refusals;
    struct owned_case test;
    index_array features;
};

static void behavior_close(void *self)
{
    struct behavior *behavior = self;

    comparison_close(&behavior->comparison);
    input_files_free(&behavior->seeds);
    array_each(parent, &behavior->parents)
        case_free(parent);
    array_free(&behavior->parents);
    array_each(suspect, &behavior->suspects)
        case_free(&suspect->test);
    array_free(&behavior->suspects);
    table_free(&behavior->classes);
    table_free(&behavior->tries);
    array_free(&behavior->blamed);
    table_free(&behavior->refusals);
    case_free(&behavior->test);
    array_free(&behavior->features);
}

/* NULL if the transcript ends before the mismatch. */
static const struct value *mismatched(const struct pair *pair, const struct build *build)
{
    const struct transcript *transcript = &build->transcript;
    uint32_t index = pair->mismatch.index;

    return index < transcript->values.count ? &transcript->values.items[index] : NULL;
}

static uint64_t mismatched_labels(const struct pair *pair)
{
    const struct value *old = mismatched(pair, &pair->base), *new = mismatched(pair, &pair->head);

    return hash_combine(old ? old->label : NONE, new ? new->label : NONE);
}

static uint32_t count_error_branches(struct behavior *behavior, const struct build *build)
{
    const struct program *program = &build->target->program;
    uint32_t count = 0;

    executor_features(build->executor, &behavior->features);
    array_each(feature, &behavior->features) {
        uint32_t block = program_block_of(program, FEATURE_SLOT(*feature));

        count += block != NONE && program->map.blocks.items[block].flags & BLOCK_ERROR;
    }
    return count;
}

/* By C's conventions, or else by the classifier: whether 0 means yes or no depends on the library.
 */
static bool is_refusal(struct behavior *behavior)
{
    const struct pair *pair = &behavior->comparison.pair;
    const struct value *old = mismatched(pair, &pair->base), *new = mismatched(pair, &pair->head);

    if (old && new && old->label == new->label) {
        int64_t before = (int64_t)value_word(&pair->base.transcript, old);
        int64_t after = (int64_t)value_word(&pair->head.transcript, new);

        if (old->label == LABEL_STATUS)
            return before == 0;
        if (!label_set_find(&pair->matcher.labels, old->label)->is_field &&
            (new->type == LOGGED_NULL || (new->type == LOGGED_SIGNED &&before >= 0 && after < 0)))
            return true;
        if (old->type == LOGGED_BYTES && new->type == LOGGED_BYTES &&new->bytes.count)
            return false;
    }
    return count_error_branches(behavior, &pair->head) >
           count_error_branches(behavior, &pair->base);
}

static uint64_t group_of(const struct behavior *behavior, uint32_t mark)
{
    const struct comparison *comparison = &behavior->comparison;

    return mark == NONE ? mismatched_labels(&comparison->pair)
                        : blame_hunk_key(&comparison->blame, mark);
}

/* One edit often takes several hunks of a function. The line that has had the blame keeps it. */
static uint32_t choose_mark(struct behavior *behavior)
{
    struct blame *blame = &behavior->comparison.blame;

    blame_follow(blame, behavior->comparison.pair.head.executor);

    uint32_t rarest = blame_rarest(blame);

    array_each(mark, &behavior->blamed)
        if (blame_ran(blame, *mark) &&
            blame_function(blame, *mark) == blame_function(blame, rarest))
            return *mark;
    return rarest;
}

/* A refused seed takes the place of any other input. */
static bool is_news(const struct behavior *behavior, uint32_t mark, const char *seed)
{
    uint64_t group = group_of(behavior, mark);

    return seed ? table_get(&behavior->refusals, group) == NONE
                : !comparison_has_reported(&behavior->comparison, mark, group);
}

struct shrinking {
    struct behavior *behavior;
    const struct suspect *suspect;
    uint64_t labels;
};

static int differs_alike(void *context, struct bytes candidate, struct error *error)
{
    const struct shrinking *shrinking = context;
    struct pair *pair = &shrinking->behavior->comparison.pair;
    int differs = pair_differs(
        pair, (struct test_case){candidate, case_view(&shrinking->suspect->test).extras}, false,
        error);

    if (differs <= 0)
        return differs;
    return mismatched_labels(pair) == shrinking->labels &&
           (!shrinking->suspect->seed || is_refusal(shrinking->behavior));
}

/* Leaves in `test` the least input that still differs in fresh processes, as their last run. */
static int shrink(struct behavior *behavior, const struct suspect *suspect, struct error *error)
{
    struct comparison *comparison = &behavior->comparison;
    struct shrinking shrinking = {behavior, suspect, mismatched_labels(&comparison->pair)};
    struct minimizer minimizer = {differs_alike, &shrinking,
                                  .tests_left = minimizing_tests(case_view(&suspect->test))};

    if (!search_counts_runs(comparison->search))
        minimizer.deadline = clock_now() + SHRINKING_TIME;
    case_assign(&behavior->test, case_view(&suspect->test));
    if (search_uses(comparison->search, "minimizing") &&
        minimize(&minimizer, &behavior->test.input, error) < 0)
        return -1;

    int differs = pair_differs(&comparison->pair, case_view(&behavior->test), true, error);

    if (differs)
        return differs;
    case_assign(&behavior->test, case_view(&suspect->test));
    return pair_differs(&comparison->pair, case_view(&behavior->test), true, error);
}

/* Status and output follow the last value, so a side that is there while the other is not has
   stopped early, as by an exception. */
static char *describe_side(struct pair *pair, int side)
{
    const struct build *own = side ? &pair->head : &pair->base;
    const struct value *value = mismatched(pair, own);
    const struct value *other = mismatched(pair, side ? &pair->base : &pair->head);

    if (value && other && value->label < FIXED_LABELS && other->label >= FIXED_LABELS)
        return string_copy("no further result reaches the harness");
    return mismatch_describe(&pair->matcher, &own->transcript, pair->mismatch.index,
                             pair->mismatch.offsets[side]);
}

static int report(struct behavior *behavior, uint32_t mark, const char *seed, struct error *error)
{
    struct difference difference = {
        .base = describe_side(&behavior->comparison.pair, 0),
        .head = describe_side(&behavior->comparison.pair, 1),
        .refused_seed = seed ? string_copy(seed) : NULL,
    };
    uint64_t group = group_of(behavior, mark);

    if (seed)
        table_add(&behavior->refusals, group);
    if (mark != NONE)
        array_push(&behavior->blamed, mark);
    return comparison_report(&behavior->comparison, mark, group, difference,
                             case_view(&behavior->test), error);
}

/* The blame of a whole input may fall on any rare line, and then move when it is minimised. */
static bool is_worth_trying(struct behavior *behavior, const char *seed)
{
    uint32_t mark = choose_mark(behavior);
    uint64_t key = hash_combine(hash_combine(group_of(behavior, mark), seed != NULL),
                                mismatched_labels(&behavior->comparison.pair));
    uint32_t tries = table_get(&behavior->tries, key) + 1;

    table_put(&behavior->tries, key, MIN(tries, (uint32_t)TRIES_PER_PLACE));
    return tries < TRIES_PER_PLACE && is_news(behavior, mark, seed);
}

/* The cheap questions come first. */
static int examine_suspect(struct behavior *behavior, const struct suspect *suspect,
                           struct error *error)
{
    struct pair *pair = &behavior->comparison.pair;
    int status = pair_differs(pair, case_view(&suspect->test), false, error);

    if (status > 0)
        status = is_worth_trying(behavior, suspect->seed);
    if (status > 0)
        status = pair_really_differs(pair, case_view(&suspect->test), 1, false, error);
    if (status > 0)
        status = shrink(behavior, suspect, error);
    if (status > 0)
        status = is_news(behavior, choose_mark(behavior), suspect->seed);
    if (status > 0)
        status =
            pair_really_differs(pair, case_view(&behavior->test), CONFIRMING_ROUNDS, true, error);
    return status > 0 ? report(behavior, choose_mark(behavior), suspect->seed, error) : status;
}

static int take_suspect(struct behavior *behavior, struct error *error)
{
    struct suspect *suspect = &behavior->suspects.items[behavior->next_suspect++];
    int status = examine_suspect(behavior, suspect, error);

    case_free(&suspect->test);
    *suspect = (struct suspect){0};
    if (behavior->next_suspect == behavior->suspects.count)
        behavior->next_suspect = behavior->suspects.count = 0;
    behavior->comparison.has_suspect = behavior->suspects.count;
    return status < 0 ? -1 : 1;
}

static void add_suspect(struct behavior *behavior, struct test_case test, const char *seed)
{
    struct suspect suspect = {.seed = seed};

    if (behavior->suspects.count >= SUSPECT_LIMIT)
        return;
    case_assign(&suspect.test, test);
    array_push(&behavior->suspects, suspect);
    behavior->comparison.has_suspect = true;
}

static void add_parent(struct behavior *behavior, struct test_case test)
{
    if (behavior->parents.count < PARENT_LIMIT)
        array_push(&behavior->parents, {0});

    uint32_t count = behavior->parents.count;
    uint32_t index = count < PARENT_LIMIT ? count - 1 : rng_below(&behavior->comparison.rng, count);

    case_assign(&behavior->parents.items[index], test);
}

static bool has_new_result(struct behavior *behavior)
{
    const struct transcript *transcript = &behavior->comparison.pair.head.transcript;
    bool is_new = false;

    for (uint32_t i = 0; i < MIN(transcript->values.count, (uint32_t)VALUES_CLASSIFIED); i++)
        is_new |= table_add(&behavior->classes, transcript_class(transcript, i));
    return is_new;
}

static bool has_new_pair(struct behavior *behavior)
{
    const struct pair *pair = &behavior->comparison.pair;

    return table_add(&behavior->classes,
                     hash_combine(transcript_class(&pair->base.transcript, pair->mismatch.index),
                                  transcript_class(&pair->head.transcript, pair->mismatch.index)));
}

/* For a test case from a file or the corpus. `seed` is its path if it is a seed. */
static int compare_case(struct behavior *behavior, struct test_case test, const char *seed,
                        struct error *error)
{
    struct comparison *comparison = &behavior->comparison;
    struct pair *pair = &comparison->pair;
    struct request request = {.command = COMMAND_RUN, .test = test};
    int ended = pair_run(pair, &pair->head, request, error);
    bool ran_change = ended > 0 && blame_follow(&comparison->blame, pair->head.executor);

    if (ended > 0)
        ended = ran_change || seed || rng_one_in(&comparison->rng, UNMARKED_ODDS);
    if (ended > 0)
        ended = pair_run(pair, &pair->base, request, error);
    if (ended <= 0)
        return ended < 0 ? -1 : 1;
    if (ran_change) {
        comparison_count(comparison, test);
        add_parent(behavior, test);
    }
    if (!pair_has_mismatch(pair)) {
        blame_note_agreement(&comparison->blame);
        behavior->agreements += ran_change;
        return 1;
    }
    seed = seed && is_refusal(behavior) ? seed : NULL;
    if (has_new_pair(behavior) || is_news(behavior, choose_mark(behavior), seed))
        add_suspect(behavior, test, seed);
    return 1;
}

static int compare_seed(struct behavior *behavior, struct error *error)
{
    const struct search *search = behavior->comparison.search;
    const char *path = behavior->seeds.files.items[behavior->next_seed++].path;

    if (!input_read_or_skip(path, search->max_size, &behavior->test, NULL))
        return 1;
    extras_keep_allowed(&behavior->test.extras, &search->options->allowed_options);
    return compare_case(behavior, case_view(&behavior->test), path, error);
}

/* It covers nothing new, but the search is to go on from it, now and in later runs. */
static int keep(struct behavior *behavior, struct test_case test, struct error *error)
{
    struct comparison *comparison = &behavior->comparison;
    struct corpus *corpus = &comparison->search->corpus;

    if (behavior->kept == KEPT_LIMIT || !corpus_has_room(corpus, test.input.size))
        return 0;
    behavior->kept++;
    corpus_add(corpus, test, &(struct trace){0});
    return store_save_case(comparison->store, test, error);
}

static struct request request_mutant(struct behavior *behavior)
{
    struct search *search = behavior->comparison.search;
    struct rng *rng = &behavior->comparison.rng;
    struct test_case parent =
        case_view(&behavior->parents.items[rng_below(rng, behavior->parents.count)]);
    uint64_t patience = MAX(LEAST_TIMEOUT, (uint64_t)(search->run_time * TIMEOUT_IN_RUNS));

    return (struct request){
        COMMAND_MUTATE,
        parent,
        .runs = 1,
        .max_size = MIN(search->max_size, (uint32_t)parent.input.size + MUTANT_ROOM),
        .seed = rng_next(rng),
        .time_limit =
            search_counts_runs(search) ? 0 : MIN(patience, target_time_limit(search->target)),
    };
}

static int compare_mutant(struct behavior *behavior, struct error *error)
{
    struct comparison *comparison = &behavior->comparison;
    struct pair *pair = &comparison->pair;
    struct request request = request_mutant(behavior);
    int ended = comparison_run_head(comparison, request, error);

    if (ended > 0)
        ended = pair->head.run.targeted || !executor_watched(pair->head.executor).count;
    request.command = COMMAND_RUN;
    request.test = pair->head.run.test;
    if (ended > 0)
        ended = pair_run(pair, &pair->base, request, error);
    if (ended <= 0)
        return ended < 0 ? -1 : 1;
    comparison_count(comparison, request.test);
    if (has_new_result(behavior))
        add_parent(behavior, request.test);
    if (!pair_has_mismatch(pair))
        return 1;

    bool is_new = has_new_pair(behavior);

    if (is_new || rng_one_in(&comparison->rng, KNOWN_PAIR_ODDS))
        add_suspect(behavior, request.test, NULL);
    return is_new && keep(behavior, request.test, error) < 0 ? -1 : 1;
}

static int step(void *self, struct error *error)
{
    struct behavior *behavior = self;
    const struct corpus *corpus = &behavior->comparison.search->corpus;
    bool has_seed = behavior->next_seed < behavior->seeds.files.count;
    bool has_entry = behavior->next_entry < corpus->entries.count;
    bool is_last = behavior->comparison.is_last;

    if (behavior->suspects.count &&
        (behavior->agreements >= AGREEMENTS_WANTED || behavior->suspects.count == SUSPECT_LIMIT ||
         is_last || (!has_seed && !has_entry)))
        return take_suspect(behavior, error);
    if (has_seed)
        return compare_seed(behavior, error);
    if (has_entry)
        return compare_case(behavior, corpus_case(corpus, behavior->next_entry++), NULL, error);
    return behavior->parents.count && !is_last ? compare_mutant(behavior, error) : 0;
}

static int recheck(void *self, struct test_case test, struct error *error)
{
    struct behavior *behavior = self;
    int differs = pair_differs(&behavior->comparison.pair, test, true, error);

    if (differs > 0)
        add_suspect(behavior, test, NULL);
    return differs;
}

static int behavior_open(void *self, struct error *error)
{
    struct behavior *behavior = self;
    const struct search *search = behavior->comparison.search;
    struct indexes watched = executor_watched(search->executor);
    index_array counters = {(uint32_t *)watched.items, .count = watched.count};

    executor_watch(behavior->comparison.pair.head.executor, &counters);
    executor_filter(behavior->comparison.pair.head.executor, &counters);
    if (behavior->comparison.pair.harness_differs)
        notice(&search->options->target.notices,
               "the harness of %s has changed too, so a difference in behaviour may be its own",
               search->options->target.argv[0]);
    if (!behavior->comparison.pair.head.boundary.arms.count &&
        search->target->handshake.style != STYLE_FORK)
        notice(&search->options->target.notices,
               "no value crosses from another file into the harness of %s, so only what it prints "
               "is compared",
               search->options->target.argv[0]);
    if (input_files_add_all(&behavior->seeds, &search->options->seed_folders, error) < 0)
        return -1;
    input_files_sort(&behavior->seeds);
    return 0;
}

static int catch_up(void *self, struct confirmer *confirmer, bool is_last,
                    struct test_case *harmless, struct error *error)
{
    static const struct comparison_method method = {DIFFERENCE_BEHAVIOR, behavior_open, recheck,
                                                    step};
    struct behavior *behavior = self;

    return comparison_catch_up(&behavior->comparison, &method, self, confirmer, is_last, harmless,
                               error);
}

const struct oracle oracle_behavior = {
    .size = sizeof(struct behavior),
    .close = behavior_close,
    .catch_up = catch_up,
};
