#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "graph/distance.h"

enum {
    FUNCTIONS = 6,
    BLOCKS_EACH = 8,
    BLOCKS = FUNCTIONS * BLOCKS_EACH
};

static void add_random_block(struct map *map, uint32_t function, struct rng *rng)
{
    static const uint8_t exits[] = {EXIT_RETURN, EXIT_FLOW, EXIT_CONDITION};
    uint32_t ways = rng_below(rng, COUNT_OF(exits));
    bool calls = rng_one_in(rng, 6);

    array_push(&map->blocks, {.function = function,
                              .counter = NONE,
                              .exit = exits[ways],
                              .successors = {map->successors.count, ways},
                              .refs = {map->refs.count, calls}});
    while (ways--)
        array_push(&map->successors, function * BLOCKS_EACH + rng_below(rng, BLOCKS_EACH));
    if (calls)
        array_push(&map->refs, {.kind = REF_CALL, .key = 1 + rng_below(rng, FUNCTIONS)});
}

static void make_random_program(struct program *program, struct rng *rng)
{
    struct map *map = &program->map;

    intern_text(&map->strings, "");
    for (uint32_t i = 0; i < FUNCTIONS; i++) {
        array_push(&map->functions, {.key = 1 + i, .blocks = {i * BLOCKS_EACH, BLOCKS_EACH}});
        for (uint32_t block = 0; block < BLOCKS_EACH; block++)
            add_random_block(map, i, rng);
    }
    links_build(&program->links, map);
}

/* A branch costs one; flowing on and calling cost nothing. */
static void relax(const struct map *map, uint32_t *distances)
{
    for (uint32_t i = 0; i < BLOCKS; i++) {
        const struct map_block *block = &map->blocks.items[i];

        range_each(way, block->successors)
            distances[i] = MIN(distances[i], distances[map->successors.items[way]] +
                                                 (block->exit == EXIT_CONDITION));
        range_each(ref, block->refs)
            distances[i] =
                MIN(distances[i], distances[(map->refs.items[ref].key - 1) * BLOCKS_EACH]);
    }
}

TEST(distances_equal_those_of_plain_relaxation)
{
    struct rng rng = {11};

    for (int round = 0; round < 1000; round++) {
        const uint32_t targets[] = {rng_below(&rng, BLOCKS), rng_below(&rng, BLOCKS)};
        struct program program = {0};
        uint32_t expected[BLOCKS];

        make_random_program(&program, &rng);
        for (uint32_t i = 0; i < BLOCKS; i++)
            expected[i] = i == targets[0] || i == targets[1] ? 0 : UNREACHABLE;
        for (int pass = 0; pass < BLOCKS; pass++)
            relax(&program.map, expected);

        uint16_t *distances = distances_to(&program, (struct indexes){targets, 2});

        for (uint32_t i = 0; i < BLOCKS; i++)
            assert_int_equal(distances[i], expected[i]);
        free(distances);
        program_free(&program);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_equal_those_of_plain_relaxation),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
