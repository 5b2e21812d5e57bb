/* A campaign's state: the input serves as each of its files in turn. */
#include "tests/fuzz/harness.h"

#include "fuzzer/store/differences.h"
#include "fuzzer/store/workers.h"
#include "report/timeline.h"

static int take(void *context, enum record_kind kind, const char *text, struct error *error)
{
    struct finding_note note;

    (void)context;
    (void)error;
    if (kind == RECORD_FINDING)
        workers_read_finding(text, &note);
    return 0;
}

static void read_extras(struct bytes input, struct error *error)
{
    struct owned_case test = {0}, again = {0};

    require(folder_create("state/.extras", error) == 0, "the harness can make a folder");
    put_file("state/input", input);
    put_file("state/.extras/input.json", input);
    if (case_read("state/input", 0, &test, error) == 0)
        require(case_write("state/copy", NULL, case_view(&test), error) == 0 &&
                    case_read("state/copy", 0, &again, error) == 0 &&
                    again.extras.arguments_size == test.extras.arguments_size,
                "extras that load are saved whole");
    case_free(&again);
    case_free(&test);
}

static void read_difference(struct bytes input, struct error *error)
{
    struct differences differences = {0};

    require(folder_create("state/behavior/id", error) == 0, "the harness can make a folder");
    put_file("state/behavior/id/input", input);
    put_file("state/behavior/id/difference.json", input);
    differences_load("state", DIFFERENCE_BEHAVIOR, &differences, error);
    differences_free(&differences);
}

static void fuzz(struct bytes input, struct error *error)
{
    struct journal_reader reader = {0};
    struct timeline timeline = {0};
    struct stats stats;
    struct store store;

    store_init(&store, "state", NULL);
    require(store_create(&store, error) == 0, "the harness can make a folder");
    put_file("state/stats.json", input);
    if (stats_load(&stats, &store, error) == 0)
        require(stats_save(&stats, &store, error) == 0, "figures that load can be saved");
    put_file("state/worker.journal", input);
    journals_read(&reader, store.root, (struct record_listener){take, NULL}, error);
    timeline_parse(&timeline, input);
    array_free(&timeline.rows);
    journal_reader_free(&reader);
    store_free(&store);
    read_extras(input, error);
    read_difference(input, error);
}
