#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "common/formats/map.h"

enum {
    COUNTERS = 64
};

static const struct map_origin origin = {.counter_count = COUNTERS};

static void add_random_block(struct map *map, uint32_t block_count, struct rng *rng)
{
    uint32_t index = map->blocks.count;
    const struct map_block block = {
        .counter = rng_one_in(rng, 3) ? NONE : index,
        .exit = EXIT_SWITCH,
        .fingerprint = (uint32_t)rng_next(rng),
        .exit_place = {1, rng_below(rng, 100000)},
        .lines = {index, 1},
        .successors = {index, 1},
        .refs = {index, 1},
        .hooks = {index, 1},
    };

    array_push(&map->blocks, block);
    array_push(&map->lines, {{1, rng_below(rng, 100000)}, rng_one_in(rng, 2)});
    array_push(&map->successors, rng_below(rng, block_count));
    array_push(&map->refs, {.kind = REF_CALL, .key = rng_next(rng), .line = index});
    array_push(&map->cases, {rng_next(rng), rng_next(rng), 0});
    array_push(&map->hooks,
               {.kind = HOOK_SWITCH, .width = 4, .constant = rng_next(rng), .cases = {index, 1}});
}

static void write_random_record(struct buffer *record, struct rng *rng)
{
    uint32_t blocks = 1 + rng_below(rng, 20);
    struct buffer body = {0};
    struct map map = {0};

    intern_text(&map.strings, "parse");
    intern_text(&map.strings, "src/pars\u00e9.c");
    array_push(&map.functions,
               {.key = rng_next(rng), .file = 1, .blocks = {0, blocks}, .counters = {0, blocks}});
    while (map.blocks.count < blocks)
        add_random_block(&map, blocks, rng);
    map_write(&map, &body);

    const int32_t size_and_offset[] = {(int32_t)body.size, -MAP_COUNTER_FIELD};

    buffer_clear(record);
    buffer_append(record, (const uint8_t[]){MAP_MAGIC, MAP_VERSION}, 2);
    buffer_append(record, size_and_offset, sizeof size_and_offset);
    buffer_append(record, body.data, body.size);
    buffer_free(&body);
    map_free(&map);
}

TEST(what_is_read_is_written_back_unchanged)
{
    struct buffer record = {0}, again = {0};
    struct rng rng = {9};

    for (int round = 0; round < 500; round++) {
        struct map map = {0};
        struct error error;

        write_random_record(&record, &rng);
        assert_int_equal(map_read(&map, buffer_bytes(&record), &origin, &error), 0);
        buffer_clear(&again);
        map_write(&map, &again);
        assert_int_equal(again.size, record.size - MAP_HEADER_SIZE);
        assert_memory_equal(again.data, record.data + MAP_HEADER_SIZE, again.size);
        map_free(&map);
    }
    buffer_free(&record);
    buffer_free(&again);
}

static void check_indexes(const struct map *map)
{
    array_each(block, &map->blocks)
        assert_true(block->counter == NONE || block->counter < COUNTERS);
    array_each(successor, &map->successors)
        assert_true(*successor < map->blocks.count);
    array_each(line, &map->lines)
        assert_true(line->place.file < map->strings.strings.count);
    array_each(ref, &map->refs)
        assert_true(ref->name < map->strings.strings.count && ref->kind < REF_KINDS);
}

TEST(a_damaged_record_is_refused_or_safe_to_use)
{
    struct buffer record = {0};
    struct rng rng = {10};
    unsigned refused = 0;

    for (int round = 0; round < 10000; round++) {
        struct map map = {0};
        struct error error;

        write_random_record(&record, &rng);
        record.data[rng_below(&rng, (uint32_t)record.size)] = (uint8_t)rng_next(&rng);
        if (map_read(&map, buffer_bytes(&record), &origin, &error) < 0)
            refused++;
        else
            check_indexes(&map);
        map_free(&map);
    }
    assert_in_range(refused, 2000, 9000);
    buffer_free(&record);
}

TEST(a_newer_format_is_refused_by_name)
{
    struct map map = {0};
    struct error error;

    assert_int_equal(map_read(&map, (struct bytes){(const uint8_t *)"G\x63", 2}, &origin, &error),
                     -1);
    assert_contains(error.message, "format 99");
    map_free(&map);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_read_is_written_back_unchanged),
        cmocka_unit_test(a_damaged_record_is_refused_or_safe_to_use),
        cmocka_unit_test(a_newer_format_is_refused_by_name),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
