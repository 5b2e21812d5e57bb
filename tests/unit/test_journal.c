#include "tests/unit/unit.h"

#include <fcntl.h>
#include <stdio.h>

#include "common/base/file.h"
#include "common/base/rng.h"
#include "fuzzer/store/journal.h"

enum {
    WORKERS = 5
};

static char team[] = "/tmp/gimlet-journal-XXXXXX";

static int collect(void *heard, enum record_kind kind, const char *text, struct error *error)
{
    (void)error;
    buffer_printf(heard, "%c[%s]", (char)kind, text);
    return 0;
}

/* Each text is a worker and how many records it wrote before. */
static int count_in_order(void *counts, enum record_kind kind, const char *text,
                          struct error *error)
{
    char *rest;
    unsigned long worker = strtoul(text, &rest, 10);

    (void)kind, (void)error;
    assert_int_equal(strtoul(rest, NULL, 10), ((unsigned *)counts)[worker]++);
    return 0;
}

static void make_team(void)
{
    memset(team + strlen(team) - 6, 'X', 6);
    assert_non_null(mkdtemp(team));
}

TEST(every_record_arrives_once_and_in_order)
{
    struct journal journals[WORKERS];
    struct journal_reader reader = {0};
    unsigned written[WORKERS] = {0}, heard[WORKERS] = {0};
    struct rng rng = {12};
    struct error error;
    char text[32];

    make_team();
    for (size_t i = 0; i < WORKERS; i++)
        journal_init(&journals[i], team);
    for (int round = 0; round < 200; round++) {
        uint32_t worker = rng_below(&rng, WORKERS);

        for (uint32_t left = rng_below(&rng, round % 50 ? 5 : 30000); left; left--) {
            snprintf(text, sizeof text, "%u %u", worker, written[worker]++);
            journal_add(&journals[worker], RECORD_INPUT, text);
        }
        assert_int_equal(journal_flush(&journals[worker], &(struct stats){0}, &error), 0);
        if (round % 3 == 1)
            assert_int_equal(journals_read(&reader, team,
                                           (struct record_listener){count_in_order, heard}, &error),
                             0);
    }
    assert_memory_equal(heard, written, sizeof heard);
    for (size_t i = 0; i < WORKERS; i++)
        journal_free(&journals[i]);
    journal_reader_free(&reader);
    folder_remove(team);
}

TEST(half_written_records_and_figures_wait_for_the_next_sync)
{
    struct journal journal;
    struct journal_reader reader = {0};
    struct buffer heard = {0};
    struct record_listener listener = {collect, &heard};
    struct error error;

    make_team();
    journal_init(&journal, team);
    journal_add(&journal, RECORD_NOTICE, "two\nlines");
    journal_flush(&journal, &(struct stats){.execs = 7}, &error);
    journals_read(&reader, team, listener, &error);
    journal_flush(&journal, &(struct stats){.execs = 8}, &error);

    int fd = open(journal.path, O_WRONLY);

    assert_int_equal(pwrite(fd, "9", 1, 500), 1);
    assert_int_equal(pwrite(fd, "iha\0\0\n", 6, (off_t)journal.size), 6);
    close(fd);
    journals_read(&reader, team, listener, &error);
    assert_string_equal(buffer_text(&heard), "n[two\nlines]");
    assert_int_equal(reader.workers.items[0].figures.execs, 7);
    journal_add(&journal, RECORD_INPUT, "half");
    journal_flush(&journal, &(struct stats){.execs = 9}, &error);
    journals_read(&reader, team, listener, &error);
    assert_string_equal(buffer_text(&heard), "n[two\nlines]i[half]");
    assert_int_equal(reader.workers.items[0].figures.execs, 9);
    journal_free(&journal);
    journal_reader_free(&reader);
    buffer_free(&heard);
    folder_remove(team);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_arrives_once_and_in_order),
        cmocka_unit_test(half_written_records_and_figures_wait_for_the_next_sync),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
