/* Aiming and input-to-state, on a ladder: each rung is a comparison, and the target is at the top.
 */
#include "tests/unit/unit.h"

#include "common/base/text.h"
#include "fuzzer/feedback/aim.h"
#include "fuzzer/feedback/risk.h"
#include "fuzzer/stages/input_to_state.h"
#include "fuzzer/tuning.h"

/* Block 2N is rung N, whose hook is N. It goes on to block 2N + 2, or leaves by 2N + 1. */
enum {
    RUNGS = 3,
    TOP = 2 * RUNGS,
    MAGIC = 0x5a595857, /* "WXYZ" */
};

static struct program program;
static struct corpus corpus;
static struct rng rng = {1};

static int build_ladder(void **state)
{
    struct map *map = &program.map;

    (void)state;
    program = (struct program){0};
    intern_text(&map->strings, "");
    array_push(&map->functions, {.key = 1, .blocks = {0, TOP + 1}, .hooks = {0, RUNGS}});
    for (uint32_t i = 0; i <= TOP; i++) {
        bool is_rung = i < TOP && i % 2 == 0;

        array_push(&map->blocks, {.counter = i,
                                  .exit = is_rung ? EXIT_CONDITION : EXIT_RETURN,
                                  .successors = {map->successors.count, 2 * is_rung},
                                  .hooks = {map->hooks.count, is_rung}});
        array_push(&program.counter_blocks, i);
        if (!is_rung)
            continue;
        array_push(&map->successors, i + 2);
        array_push(&map->successors, i + 1);
        array_push(&map->hooks, {.block = i,
                                 .kind = HOOK_COMPARE,
                                 .flags = HOOK_CONSTANT | HOOK_DECIDES,
                                 .width = 4,
                                 .constant = MAGIC});
    }
    links_build(&program.links, map);
    return corpus_init(&corpus, &(struct error){0});
}

static int free_ladder(void **state)
{
    (void)state;
    corpus_free(&corpus);
    program_free(&program);
    return 0;
}

static bool observe(struct aim *aim, uint32_t block)
{
    uint32_t feature = FEATURE(block, 0);
    uint32_t *frequencies = memory_zeroed(SLOT_LIMIT, sizeof *frequencies);
    index_array filter = {0};
    bool has_advanced = aim_observe(aim, &(index_array){&feature, 1, 1});

    aim_update(aim, frequencies, &filter);
    array_free(&filter);
    free(frequencies);
    return has_advanced;
}

TEST(the_aim_follows_the_guard_up_to_the_target)
{
    struct aim *aim = aim_create(&program, &corpus, (struct indexes){&(uint32_t){TOP}, 1}, NONE);

    observe(aim, 1);
    assert_int_equal(aim_progress(aim).distance, 3);
    assert_true(aim_cares_for(aim, 0));
    assert_true(observe(aim, 2));
    assert_int_equal(aim_progress(aim).distance, 2);
    assert_false(observe(aim, 1));
    assert_int_equal(aim_nearness(aim, TOP), NEARNESS_FAR);
    assert_true(observe(aim, TOP));
    assert_int_equal(aim_progress(aim).reached, 1);
    assert_int_equal(aim_progress(aim).distance, NONE);
    assert_int_equal(aim_nearness(aim, TOP), NEARNESS_TARGET);
    aim_free(aim);
}

TEST(a_bound_is_riskier_than_a_test_and_a_test_than_nothing)
{
    const uint32_t blocks[] = {1, 2, 3, 4};
    index_array chosen = {0};

    program.map.hooks.items[2].relation = RELATION_LT;
    risk_choose(&program.map, (struct indexes){blocks, COUNT_OF(blocks)}, 2, &chosen);
    assert_int_equal(chosen.count, 2);
    assert_memory_equal(chosen.items, ((uint32_t[]){4, 2}), 2 * sizeof *blocks);
    array_free(&chosen);
}

static bool is_never_aimed(const void *context, uint32_t hook)
{
    (void)context, (void)hook;
    return false;
}

/* Plans for a run that compared "abcd" at the first rung. Returns how many plans had an edit. */
static unsigned count_plans(struct hints *hints, unsigned plans)
{
    struct logged_numbers logged = {0, {0x64636261, MAGIC}};
    struct cmplog log = {.numbers = {&logged, 1, 1}};
    struct input_to_state planner = {&program, corpus.pool, .rng = &rng,
                                     .is_aimed = is_never_aimed};
    unsigned count = 0;

    while (plans--) {
        input_to_state_plan(&planner, &(struct problem){&log, text_bytes("..abcd."), 64, 64},
                            hints);
        count += hints->edit_count != 0;
    }
    input_to_state_free(&planner);
    return count;
}

TEST(a_comparison_gives_an_edit_and_fewer_once_both_ways_are_taken)
{
    struct hints *hints = memory_zeroed(1, sizeof *hints);

    assert_int_equal(count_plans(hints, 1), 1);
    assert_int_equal(hints->edit_count, 1);
    assert_int_equal(hints->edits[0].offset, 2);
    assert_memory_equal(hints->edits[0].bytes, "WXYZ", 4);
    assert_int_equal(count_plans(hints, 1000), 1000);
    corpus.pool->seen[SEEN_ALL][1] = corpus.pool->seen[SEEN_ALL][2] = 1;
    assert_in_range(count_plans(hints, 1000), CLOSED_ALLOWANCE, 450);
    free(hints);
}

int main(void)
{
#define ON_LADDER(test) cmocka_unit_test_setup_teardown(test, build_ladder, free_ladder)
    const struct CMUnitTest tests[] = {
        ON_LADDER(the_aim_follows_the_guard_up_to_the_target),
        ON_LADDER(a_bound_is_riskier_than_a_test_and_a_test_than_nothing),
        ON_LADDER(a_comparison_gives_an_edit_and_fewer_once_both_ways_are_taken),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
