/* Capture of Intel PT, against a fake of the kernel. */
#include "tests/unit/unit.h"

#include <errno.h>

#include "common/base/rng.h"
#include "common/formats/protocol.h"
#include "tests/tracing/fake_perf.h"
#include "tracer/pt/capture.h"

enum {
    THREAD = 77
};

static struct capture capture;
static struct buffer written;
static struct error error;

static int set_up(void **state)
{
    (void)state;
    fake_perf = (struct fake_perf){.lock_limit = PAGE};
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    capture_free(&capture);
    buffer_free(&written);
    return fake_perf.thread || fake_perf.mappings ? -1 : 0;
}

static void begin(void)
{
    assert_int_equal(capture_init(&capture, &error), 0);
    assert_int_equal(capture_begin(&capture, THREAD, &error), 0);
    assert_true(fake_perf.is_enabled);
}

static void write_noise(size_t size)
{
    struct rng rng = {written.size};
    size_t start = written.size;

    while (written.size < start + size)
        buffer_append_byte(&written, (uint8_t)rng_next(&rng));
    fake_perf_write((struct bytes){written.data + start, size});
}

static void assert_captured(size_t size, bool is_cut)
{
    capture_end(&capture);
    assert_int_equal(capture.trace.size, size);
    assert_memory_equal(capture.trace.data, written.data, size);
    assert_int_equal(capture.is_cut, is_cut);
}

TEST(the_end_of_a_trace_is_read_after_the_event_stops)
{
    begin();
    write_noise(100);
    assert_captured(100, false);
}

TEST(both_rings_wrap)
{
    struct rng rng = {1};

    begin();
    for (int i = 0; i < 2000; i++) {
        write_noise(1 + rng_below(&rng, PAGE * 3 / 4));
        capture_drain(&capture);
    }
    assert_captured(written.size, false);
}

TEST(a_full_ring_cuts_the_trace_and_the_next_run_starts_afresh)
{
    begin();
    write_noise(PAGE + 1);
    capture_drain(&capture);
    write_noise(10);
    assert_captured(PAGE, true);
    buffer_clear(&written);
    assert_int_equal(capture_begin(&capture, THREAD + 1, &error), 0);
    write_noise(10);
    assert_captured(10, false);
}

TEST(nothing_from_a_span_with_gaps_is_kept)
{
    begin();
    write_noise(50);
    fake_perf_publish(0);
    write_noise(20);
    fake_perf_publish(PERF_AUX_FLAG_PARTIAL);
    write_noise(30);
    assert_captured(50, true);
}

TEST(nothing_that_a_lost_record_may_have_told_of_is_kept)
{
    begin();
    write_noise(50);
    fake_perf_publish(0);
    capture_drain(&capture);
    write_noise(20);
    fake_perf_lose_records();
    assert_captured(50, true);
}

TEST(the_ring_is_halved_until_it_may_be_locked)
{
    fake_perf.lock_limit = 100 * PAGE;
    begin();
    assert_int_equal(fake_perf.header->aux_size, 64 * PAGE);
}

TEST(a_kernel_from_before_the_branch_option_is_served)
{
    fake_perf.is_old = true;
    begin();
}

TEST(each_refusal_has_its_reason)
{
    static const struct {
        int code;
        const char *reason;
    } refusals[] = {
        {EACCES, "perf_event_paranoid"}, {EBUSY, "another program"}, {EMFILE, "Too many"}};

    assert_int_equal(capture_init(&capture, &error), 0);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        fake_perf.refusal = refusals[i].code;
        assert_int_equal(capture_begin(&capture, THREAD, &error), -1);
        assert_contains(error.message, refusals[i].reason);
    }
    fake_perf = (struct fake_perf){.lock_limit = 1};
    assert_int_equal(capture_begin(&capture, THREAD, &error), -1);
    assert_contains(error.message, "ulimit -l");
    capture_free(&capture);
    fake_perf.lacks_pt = true;
    assert_int_equal(capture_init(&capture, &error), -1);
}

#define WITH_FAKE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_FAKE(the_end_of_a_trace_is_read_after_the_event_stops),
        WITH_FAKE(both_rings_wrap),
        WITH_FAKE(a_full_ring_cuts_the_trace_and_the_next_run_starts_afresh),
        WITH_FAKE(nothing_from_a_span_with_gaps_is_kept),
        WITH_FAKE(nothing_that_a_lost_record_may_have_told_of_is_kept),
        WITH_FAKE(the_ring_is_halved_until_it_may_be_locked),
        WITH_FAKE(a_kernel_from_before_the_branch_option_is_served),
        WITH_FAKE(each_refusal_has_its_reason),

    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
