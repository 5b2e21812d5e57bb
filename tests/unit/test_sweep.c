#include "tests/unit/unit.h"

#include "common/base/rng.h"
#include "runtime/sweep.h"

enum {
    SIZE = 512
};

struct slots {
    _Alignas(32) uint8_t bytes[SIZE];
};

TEST(buckets_have_the_stated_bounds)
{
    static const unsigned firsts[] = {1, 2, 3, 4, 8, 16, 32, 128, 256};

    for (unsigned bucket = 0; bucket < 8; bucket++)
        for (unsigned count = firsts[bucket]; count < firsts[bucket + 1]; count++)
            assert_int_equal(bucket_of((uint8_t)count), bucket);
}

TEST(a_count_is_news_exactly_when_its_bucket_is_unseen)
{
    sweep_function *const sweeps[] = {sweep_portable, sweep_best()};

    for (unsigned count = 1; count < 256; count++) {
        for (unsigned i = 0; i < 16; i++) {
            struct slots slots = {0}, seen = {0};
            bool is_news = bucket_of((uint8_t)count) == i / 2;

            slots.bytes[count] = (uint8_t)count;
            seen.bytes[count] = (uint8_t) ~(1U << i / 2);
            assert_int_equal(sweeps[i % 2](slots.bytes, seen.bytes, SIZE), is_news);
            assert_int_equal(slots.bytes[count], is_news ? count : 0);
        }
    }
}

TEST(the_vector_sweep_equals_the_portable_one)
{
    struct rng rng = {1};
    unsigned news = 0;

    if (sweep_best() == sweep_portable)
        skip();
    for (int round = 0; round < 20000; round++) {
        struct slots first = {0}, seen;

        for (size_t i = 0; i < SIZE; i++)
            seen.bytes[i] = rng_one_in(&rng, 16) ? (uint8_t)rng_next(&rng) : UINT8_MAX;
        for (uint32_t left = rng_below(&rng, 64); left; left--)
            first.bytes[rng_below(&rng, SIZE)] = (uint8_t)((rng_next(&rng) & 0xff) >> left % 8);

        struct slots second = first;
        bool found = sweep_portable(first.bytes, seen.bytes, SIZE);

        assert_int_equal(sweep_best()(second.bytes, seen.bytes, SIZE), found);
        assert_memory_equal(first.bytes, second.bytes, SIZE);
        news += found;
    }
    assert_in_range(news, 2000, 18000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(buckets_have_the_stated_bounds),
        cmocka_unit_test(a_count_is_news_exactly_when_its_bucket_is_unseen),
        cmocka_unit_test(the_vector_sweep_equals_the_portable_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
