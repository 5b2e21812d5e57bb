/* The executor, against a server that this program plays itself and that need not behave. */
#include "tests/unit/unit.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/exec/observations.h"
#include "fuzzer/exec/subreaper.h"
#include "fuzzer/triage/replay.h"

/* The first byte of the input says how the run goes. */
static void answer(const struct requests *requests, struct results *results)
{
    results->outcome = OUTCOME_DONE;
    results->runs = 1;
    switch (requests->input[0]) {
    case 'l': /* lies */
        results->outcome = results->runs = results->size = results->smaller_size = UINT32_MAX;
        memset(&results->evidence, 0xff, sizeof results->evidence);
        break;
    case 'o':
        results->last_canary = 0;
        break;
    case 'd':
        fputs("dying\n", stderr);
        abort();
    default:
        break;
    }
}

static void serve(const char *manner, const char *mark)
{
    const struct requests *requests =
        mmap(NULL, sizeof *requests, PROT_READ, MAP_SHARED, FIRST_PASSED_FD + 1, 0);
    struct results *results =
        mmap(NULL, sizeof *results, PROT_READ | PROT_WRITE, MAP_SHARED, FIRST_PASSED_FD + 2, 0);
    bool is_first_start = mkdir(mark, 0700) == 0;

    signal(SIGSEGV, SIG_DFL);
    if (is_first_start && strcmp(manner, "misplaced") == 0)
        raise(SIGSEGV);
    while (is_first_start && strcmp(manner, "looping") == 0)
        fputs("AddressSanitizer:DEADLYSIGNAL\n", stderr);
    results->linked = LINKED_RUNTIME | LINKED_ASAN;
    if (strcmp(manner, "crashing") == 0)
        raise(SIGSEGV);
    word_publish(&results->ready, 1);
    for (uint32_t done = 0;; word_publish(&results->done, ++done)) {
        while (word_load(&requests->sequence) == done)
            word_wait(&requests->sequence, done, NULL);
        answer(requests, results);
    }
}

struct fixture {
    char folder[32], *argv[2];
    struct target *target;
    struct replayer replayer;
    struct error error;
};

/* A script, since only that may start a program that has no runtime. */
static void open_fixture(struct fixture *fixture, const char *manner)
{
    char *self = path_absolute("/proc/self/exe");
    struct buffer script = {0};

    *fixture = (struct fixture){.folder = "/tmp/gimlet-test-XXXXXX"};
    assert_non_null(mkdtemp(fixture->folder));
    fixture->argv[0] = path_join(fixture->folder, "server");
    /* If this program is built with gimlet-cc, its real runtime must not answer. */
    buffer_append_text(&script, "#!/bin/sh\nunset " CHANNEL_VARIABLE "\nexec ");
    text_append_shell_word(&script, self);
    buffer_printf(&script, " %s %s/started\n", manner, fixture->folder);
    assert_int_equal(file_replace(fixture->argv[0], NULL, buffer_bytes(&script), &fixture->error),
                     0);
    chmod(fixture->argv[0], 0700);
    fixture->target = target_open(
        &(struct target_options){fixture->argv, .timeout_ms = DEFAULT_TIMEOUT_MS}, &fixture->error);
    assert_non_null(fixture->target);
    assert_int_equal(replayer_open(&fixture->replayer, fixture->target, &fixture->error), 0);
    buffer_free(&script);
    free(self);
}

static void close_fixture(struct fixture *fixture)
{
    replayer_close(&fixture->replayer);
    target_close(fixture->target);
    folder_remove(fixture->folder);
    free(fixture->argv[0]);
}

static struct run run_of(struct fixture *fixture, const char *input)
{
    struct request request = {COMMAND_MUTATE, {.input = text_bytes(input)}, 5, .max_size = 10};
    struct run run;

    assert_int_equal(executor_run(fixture->replayer.executor, &request, &run, &fixture->error), 0);
    return run;
}

TEST(what_a_target_claims_is_kept_within_bounds)
{
    struct evidence *evidence = memory_zeroed(1, sizeof *evidence);
    struct fixture fixture;

    open_fixture(&fixture, "plain");

    struct run run = run_of(&fixture, "l");

    assert_int_equal(run.outcome, OUTCOME_DONE);
    assert_int_equal(run.runs, 5);
    assert_int_equal(run.test.input.size, 10);
    assert_int_equal(run.smaller.size, 0);
    executor_evidence(fixture.replayer.executor, evidence);
    assert_int_equal(evidence->stack_count, STACK_SAMPLES);
    assert_int_equal(evidence->report_count, REPORT_LIMIT);
    assert_int_equal(evidence->reports[0].stack.depth, FRAME_LIMIT);
    assert_int_equal(strlen(evidence->reports[0].kind), sizeof evidence->kind - 1);
    free(evidence);
    close_fixture(&fixture);
}

TEST(a_server_that_dies_or_overwrites_the_results_is_replaced)
{
    struct fixture fixture;

    open_fixture(&fixture, "plain");
    assert_true(run_of(&fixture, "o").is_void);
    assert_false(run_of(&fixture, "x").is_void);

    struct run run = run_of(&fixture, "d");

    assert_int_equal(run.outcome, OUTCOME_CRASH);
    assert_string_equal(run.output.data, "dying\n");
    assert_int_equal(run_of(&fixture, "x").outcome, OUTCOME_DONE);
    close_fixture(&fixture);
}

TEST(a_start_that_a_sanitizer_loses_to_random_addresses_is_repeated_without_them)
{
    static const char *const manners[] = {"misplaced", "looping"};

    for (size_t i = 0; i < COUNT_OF(manners); i++) {
        struct fixture fixture;

        open_fixture(&fixture, manners[i]);
        assert_int_equal(replay_start(&fixture.replayer, &fixture.error), 0);
        assert_true(fixture.target->options.fixes_addresses);
        assert_int_equal(fixture.target->handshake.linked, LINKED_RUNTIME | LINKED_ASAN);
        close_fixture(&fixture);
    }
}

TEST(a_crash_after_the_runtime_has_started_is_a_fault)
{
    struct fixture fixture;

    open_fixture(&fixture, "crashing");
    assert_int_equal(replay_start(&fixture.replayer, &fixture.error), 1);
    assert_string_equal(fixture.replayer.fault.kind, "SEGV");
    assert_contains(fixture.error.message, "did not start");
    close_fixture(&fixture);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_target_claims_is_kept_within_bounds),
        cmocka_unit_test(a_server_that_dies_or_overwrites_the_results_is_replaced),
        cmocka_unit_test(
            a_start_that_a_sanitizer_loses_to_random_addresses_is_repeated_without_them),
        cmocka_unit_test(a_crash_after_the_runtime_has_started_is_a_fault),
    };

    if (argc == 3)
        serve(argv[1], argv[2]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
