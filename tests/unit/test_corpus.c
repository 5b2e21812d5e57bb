/* The corpus, and what chooses among its entries and stages: the sampler, scheduler and shares. */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "fuzzer/feedback/sampler.h"
#include "fuzzer/scheduler.h"
#include "fuzzer/stages/share.h"

static struct search search;

static int open_corpus(void **state)
{
    (void)state;
    search = (struct search){.rng = {1}};
    return corpus_init(&search.corpus, &(struct error){0});
}

static int close_corpus(void **state)
{
    (void)state;
    corpus_free(&search.corpus);
    return 0;
}

static uint32_t add(const char *input, uint32_t slot, enum seen_map seen_map)
{
    uint32_t features[] = {FEATURE(0, 0), FEATURE(slot, 0)};

    return corpus_add(&search.corpus, (struct test_case){text_bytes(input), NULL},
                      &(struct trace){{features, 2, 2}, .seen_map = seen_map});
}

TEST(the_cheapest_entry_with_a_feature_is_top_rated)
{
    const struct corpus *corpus = &search.corpus;
    uint32_t longer = add("a long input", 1, SEEN_ALL), shorter = add("short", 2, SEEN_ALL);

    add("the longest input of all", 2, SEEN_ALL);
    assert_int_equal(corpus_top_rated(corpus, SEEN_ALL, FEATURE(0, 0)), shorter);
    assert_int_equal(corpus_top_rated(corpus, SEEN_ALL, FEATURE(1, 0)), longer);
    assert_int_equal(corpus_top_rated(corpus, SEEN_ALL, FEATURE(2, 0)), shorter);
    assert_int_equal(corpus_top_rated(corpus, SEEN_ALL, FEATURE(2, 1)), NONE);
    assert_int_equal(corpus_input(corpus, shorter).size, 5);
    assert_memory_equal(corpus_input(corpus, shorter).data, "short", 5);
}

TEST(targeted_runs_are_judged_apart_and_can_be_forgotten)
{
    struct corpus *corpus = &search.corpus;
    uint32_t plain = add("a", 1, SEEN_ALL);

    assert_false(corpus_has_seen(corpus, SEEN_TARGETED, FEATURE(1, 0)));

    uint32_t targeted = add("longer", 1, SEEN_TARGETED);

    assert_int_equal(corpus_top_rated(corpus, SEEN_TARGETED, FEATURE(1, 0)), targeted);
    assert_int_equal(corpus_top_rated(corpus, SEEN_ALL, FEATURE(1, 0)), plain);
    corpus_forget(corpus, SEEN_TARGETED);
    assert_false(corpus_has_seen(corpus, SEEN_TARGETED, FEATURE(1, 0)));
    assert_true(corpus_has_seen(corpus, SEEN_ALL, FEATURE(1, 0)));
}

TEST(draws_follow_the_root_of_a_weight_and_fall_with_effort)
{
    const double weights[] = {1, 0, 9, 9};
    unsigned draws[COUNT_OF(weights)] = {0};
    struct sampler sampler = {0};

    for (uint32_t i = 0; i < COUNT_OF(weights); i++)
        add("input", i + 1, SEEN_ALL);
    search.corpus.entries.items[3].spent = 4;
    sampler_open(&sampler, &search.corpus);
    for (uint32_t i = 0; i < COUNT_OF(weights); i++)
        sampler_add(&sampler, i, weights[i]);
    sampler_close(&sampler, &search.corpus);
    for (int i = 0; i < 5000; i++)
        draws[sampler_draw(&sampler, &search.rng)]++;
    assert_in_range(draws[0], 900, 1100);
    assert_int_equal(draws[1], 0);
    assert_in_range(draws[2], 2850, 3150);
    assert_in_range(draws[3], 900, 1100);
    sampler_free(&sampler);
}

static uint32_t draw_given(void *self, struct search *unused)
{
    (void)unused;
    return *(uint32_t *)self;
}

TEST(the_first_feedback_that_draws_decides_the_turn)
{
    const struct feedback given = {.draw = draw_given};
    uint32_t first = 1, second = 2;
    feedback_set feedbacks = {0};
    struct scheduler scheduler = {&search, .feedbacks = &feedbacks};

    add("only", 1, SEEN_ALL);
    array_push(&feedbacks, {&given, &first});
    array_push(&feedbacks, {&given, &second});
    assert_int_equal(scheduler_next(&scheduler), 1);
    first = NONE;
    assert_int_equal(scheduler_next(&scheduler), 2);
    second = NONE;
    assert_int_equal(scheduler_next(&scheduler), 0);
    array_free(&feedbacks);
}

/* The stage's percentage of a campaign in which each of its runs makes that many finds. */
static uint64_t percent_spent(uint32_t finds)
{
    struct share share = {0};
    struct progress now = {0};
    uint64_t spent = 0;

    for (; now.effort < 1000000; now.effort += 100) {
        if (!share_earn(&share, 0.05, now))
            continue;
        spent += 300;
        now = (struct progress){now.effort + 300, now.finds + finds};
        share_spend(&share, now);
    }
    return 100 * spent / now.effort;
}

TEST(a_stage_gets_its_least_share_unless_it_finds_something)
{
    assert_in_range(percent_spent(0), 4, 5);
    assert_in_range(percent_spent(1), 25, 50);
}

int main(void)
{
#define WITH_CORPUS(test) cmocka_unit_test_setup_teardown(test, open_corpus, close_corpus)
    const struct CMUnitTest tests[] = {
        WITH_CORPUS(the_cheapest_entry_with_a_feature_is_top_rated),
        WITH_CORPUS(targeted_runs_are_judged_apart_and_can_be_forgotten),
        WITH_CORPUS(draws_follow_the_root_of_a_weight_and_fall_with_effort),
        WITH_CORPUS(the_first_feedback_that_draws_decides_the_turn),
        cmocka_unit_test(a_stage_gets_its_least_share_unless_it_finds_something),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
