#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "graph/inferred_coverage.h"
#include "graph/join.h"
#include "graph/ranking.h"

enum {
    FUNCTIONS = 5,
    NODES = 5,
    /* A node is a block, followed by one for each of the two ways that it may have. */
    BLOCKS_EACH = 3 * NODES,
    BLOCKS = FUNCTIONS * BLOCKS_EACH,
    ROUNDS = 2000,
};

static void add_block(struct map *map, struct map_block block, uint32_t first, uint32_t second)
{
    block.function = map->functions.count - 1;
    block.successors.first = map->successors.count;
    block.successors.count = (uint32_t)(first != NONE) + (second != NONE);
    if (first != NONE)
        array_push(&map->successors, first);
    if (second != NONE)
        array_push(&map->successors, second);
    array_push(&map->blocks, block);
}

/* Flow and calls only go forward, so every run ends. As in the plugin, ways have the counters. */
static void add_node(struct map *map, uint32_t node, struct rng *rng)
{
    uint32_t index = map->blocks.count, function = map->functions.count - 1;
    uint32_t later = NODES - 1 - node, callees = FUNCTIONS - 1 - function;
    bool branches = later && !rng_one_in(rng, 3), calls = callees && rng_one_in(rng, 3);
    struct map_block block = {.counter = index ? NONE : 0, .refs = {map->refs.count, calls}};

    if (calls)
        array_push(&map->refs, {REF_CALL, .key = function + 1 + rng_below(rng, callees)});
    block.exit = branches ? EXIT_CONDITION : later ? EXIT_FLOW : EXIT_RETURN;
    add_block(map, block,
              branches ? index + 1
              : later  ? index + 3
                       : NONE,
              branches ? index + 2 : NONE);
    for (uint32_t way = 1; way <= 2; way++)
        add_block(
            map, (struct map_block){.counter = branches ? index + way : NONE, .flags = BLOCK_EMPTY},
            branches ? index + 3 * (1 + rng_below(rng, later)) : NONE, NONE);
}

static void make_program(struct program *program, struct rng *rng)
{
    struct map *map = &program->map;

    intern_text(&map->strings, "");
    array_push(&program->modules, {string_copy("program"), .functions = {0, FUNCTIONS}});
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        array_push(&map->functions, {.key = i, .blocks = {i * BLOCKS_EACH, BLOCKS_EACH}});
        for (uint32_t node = 0; node < NODES; node++)
            add_node(map, node, rng);
    }
    links_build(&program->links, map);
}

static uint32_t entry_of_callee(const struct map *map, const struct map_block *block)
{
    return (uint32_t)map->refs.items[block->refs.first].key * BLOCKS_EACH;
}

static void run_from(const struct map *map, uint32_t index, struct rng *rng, bool *ran)
{
    const struct map_block *block = &map->blocks.items[index];

    ran[index] = true;
    if (block->refs.count)
        run_from(map, entry_of_callee(map, block), rng, ran);
    if (block->successors.count)
        run_from(map, map_successor(map, block, rng_below(rng, block->successors.count)), rng, ran);
}

static void for_random_runs(void (*check)(struct program *program, const bool *ran))
{
    struct rng rng = {7};

    for (int round = 0; round < ROUNDS; round++) {
        struct program program = {0};
        bool ran[BLOCKS] = {0};

        make_program(&program, &rng);
        run_from(&program.map, 0, &rng, ran);
        check(&program, ran);
        program_free(&program);
    }
}

static void check_inferred(struct program *program, const bool *ran)
{
    struct inferred_coverage inferred = {0};
    uint32_t counted[BLOCKS], count = 0;
    bool found[BLOCKS] = {0};

    for (uint32_t i = 0; i < BLOCKS; i++)
        if (ran[i] && program->map.blocks.items[i].counter != NONE)
            counted[count++] = i;
    /* The second time shows that the first leaves nothing behind. */
    for (int time = 0; time < 2; time++)
        inferred_follow(&inferred, program, (struct indexes){counted, count}, NULL);
    array_each(step, &inferred.steps)
        found[step->block] = true;
    assert_memory_equal(found, ran, sizeof found);
    inferred_free(&inferred);
}

TEST(the_counters_of_a_run_give_exactly_its_blocks)
{
    for_random_runs(check_inferred);
}

static void mark_behind(const struct map *map, const bool *ran, uint32_t index, bool *behind)
{
    const struct map_block *block = &map->blocks.items[index];

    if (ran[index] || behind[index])
        return;
    behind[index] = true;
    if (block->refs.count)
        mark_behind(map, ran, entry_of_callee(map, block), behind);
    range_each(way, block->successors)
        mark_behind(map, ran, map->successors.items[way], behind);
}

/* In tenths: a block that is claimed counts for one. */
static uint32_t worth(const struct map *map, const bool *ran, uint32_t next, const bool *claimed)
{
    bool behind[BLOCKS] = {0};
    uint32_t tenths = 0;

    mark_behind(map, ran, next, behind);
    for (uint32_t i = 0; i < BLOCKS; i += 3)
        tenths += !behind[i] ? 0 : claimed[i] ? 1 : 10;
    return tenths;
}

static void check_ranking(struct program *program, const bool *ran)
{
    const struct map *map = &program->map;
    const bool nothing[BLOCKS] = {0};
    bool claimed[BLOCKS] = {0};
    blocker_array blockers = {0};
    struct terrain terrain;
    uint32_t missed = 0;

    terrain_init(&terrain, program, ran);
    blockers_list(&terrain, &blockers);
    blockers_rank(&terrain, &blockers, UINT32_MAX);
    for (uint32_t i = 0; i < BLOCKS; i++)
        missed += map->blocks.items[i].counter != NONE && !ran[i] && ran[i / 3 * 3];
    assert_int_equal(blockers.count, missed);
    array_each(blocker, &blockers) {
        assert_int_equal(10 * blocker->behind, worth(map, ran, blocker->next, nothing));
        for (const struct blocker *later = blocker; later < blockers.items + missed; later++)
            assert_true(worth(map, ran, blocker->next, claimed) >=
                        worth(map, ran, later->next, claimed));
        mark_behind(map, ran, blocker->next, claimed);
    }
    array_free(&blockers);
    terrain_free(&terrain);
}

TEST(each_blocker_opens_the_most_that_those_before_it_do_not)
{
    for_random_runs(check_ranking);
}

static void check_ways_in(struct program *program, const bool *ran)
{
    const bool nothing[BLOCKS] = {0};
    bool callable[BLOCKS] = {0};
    struct terrain terrain;

    terrain_init(&terrain, program, ran);
    mark_behind(&program->map, nothing, 0, callable);
    for (uint32_t i = 0; i < BLOCKS; i++) {
        bool behind[BLOCKS] = {0};
        struct blocker blocker;

        if (ran[i])
            continue;
        assert_int_equal(blocker_before(&terrain, i, &blocker), callable[i]);
        if (!callable[i])
            continue;
        mark_behind(&program->map, ran, blocker.next, behind);
        assert_true(blocker.kind == BLOCKER_BRANCH && ran[blocker.block] && behind[i]);
    }
    terrain_free(&terrain);
}

TEST(a_block_has_a_blocker_exactly_if_something_leads_to_it)
{
    for_random_runs(check_ways_in);
}

static void check_error_handling(struct program *program, const bool *ran)
{
    blocker_array blockers = {0};
    struct terrain terrain;

    terrain_init(&terrain, program, ran);
    blockers_list(&terrain, &blockers);
    array_each(blocker, &blockers) {
        struct blocker marked = *blocker;

        blocker_measure(&terrain, blocker);
        program->map.blocks.items[blocker->next].flags |= BLOCK_ERROR;
        blocker_measure(&terrain, &marked);
        program->map.blocks.items[blocker->next].flags = BLOCK_EMPTY;
        assert_int_equal(blocker->errors, 0);
        assert_int_equal(marked.errors, blocker->behind);
        assert_float_equal(marked.score, blocker->score / 10, 1e-6);
    }
    array_free(&blockers);
    terrain_free(&terrain);
}

TEST(all_that_lies_behind_error_handling_counts_for_a_tenth)
{
    for_random_runs(check_error_handling);
}

static void check_join(struct program *program, const bool *ran)
{
    const uint32_t last = BLOCKS - BLOCKS_EACH;
    struct join join = {0};
    uint32_t *first = join_add(&join, program);

    (void)ran;
    program->map.blocks.items[last].fingerprint++;

    uint32_t *second = join_add(&join, program);

    join_finish(&join);
    assert_int_equal(join.variants, 1);
    assert_int_equal(join.program.map.functions.count, FUNCTIONS + 1);
    for (uint32_t i = 0; i < BLOCKS; i++) {
        const struct map_block *block = &program->map.blocks.items[i];
        const struct map *whole = &join.program.map;

        assert_int_equal(first[i] == second[i], i < last);
        for (uint32_t way = 0; way < block->successors.count; way++)
            assert_int_equal(map_successor(whole, &whole->blocks.items[second[i]], way),
                             second[map_successor(&program->map, block, way)]);
    }
    free(first);
    free(second);
    join_free(&join);
}

TEST(a_join_shares_the_functions_that_are_the_same_and_no_others)
{
    for_random_runs(check_join);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counters_of_a_run_give_exactly_its_blocks),
        cmocka_unit_test(each_blocker_opens_the_most_that_those_before_it_do_not),
        cmocka_unit_test(a_block_has_a_blocker_exactly_if_something_leads_to_it),
        cmocka_unit_test(all_that_lies_behind_error_handling_counts_for_a_tenth),
        cmocka_unit_test(a_join_shares_the_functions_that_are_the_same_and_no_others),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
