/* A campaign's state: the input serves as stats.json, as the timeline and as a journal. */
#include "tests/fuzz/harness.h"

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
}
