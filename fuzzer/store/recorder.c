#include "fuzzer/store/recorder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"

#define SYNC_PERIOD (250 * MILLISECOND)

enum {
    /* However many workers there are, each spends one part in this many on syncs. */
    SYNC_SHARE = 200,
};

static void pass_on_notice(void *journal, const char *text)
{
    journal_add(journal, RECORD_NOTICE, text);
}

static int join(struct recorder *recorder, struct campaign_options *options, struct error *error)
{
    if (workers_open(&recorder->team, &recorder->store, options->team, error) < 0)
        return -1;
    journal_init(&recorder->journal, recorder->team.folder);
    /* Every worker would say the same, so an onlooker says it once. */
    options->target.notices = (struct notices){pass_on_notice, &recorder->journal};
    if (options->change) {
        recorder->change = *options->change;
        recorder->change.notices = options->target.notices;
        options->change = &recorder->change;
    }
    return 0;
}

int recorder_open(struct recorder *recorder, struct campaign_options *options, struct stats *stats,
                  uint64_t *history, struct error *error)
{
    *recorder = (struct recorder){.options = options, .agenda.patch_log_path = options->patch_log};
    *stats = (struct stats){.first_finding_seconds = -1};
    store_init(&recorder->store, options->folder, options->corpus_folder);
    if ((options->team ? join(recorder, options, error)
                       : stats_load(stats, &recorder->store, error)) < 0)
        return -1;
    stats->seed = options->seed;
    *history = options->team ? hash_text(recorder->journal.path) : stats->execs;
    return 0;
}

void recorder_close(struct recorder *recorder)
{
    workers_close(&recorder->team);
    journal_free(&recorder->journal);
    string_array_free(&recorder->unread);
    table_free(&recorder->known);
    store_free(&recorder->store);
}

static json_t *describe_change(const struct change *change)
{
    return json_pack("{s:o, s:o, s:o?}", "name", json_text(change->name), "pinned",
                     json_text(change->pinned), "repository",
                     change->root ? json_text(change->root) : NULL);
}

static int save_program(const struct recorder *recorder, const struct target *target,
                        struct error *error)
{
    static const char *const traces[] = {
        [TRACE_PLUGIN] = "plugin", [TRACE_PT] = "pt", [TRACE_TRAPS] = "traps"};
    const struct campaign_options *options = recorder->options;
    char *program = path_absolute(target->path), *folder = path_absolute(".");
    json_t *arguments = json_array(), *modules = json_array();

    for (char *const *argument = target->options.argv + 1; *argument; argument++)
        json_array_append_new(arguments, json_text(*argument));
    array_each(pattern, &options->target.modules)
        json_array_append_new(modules, json_text(*pattern));

    json_t *value = json_pack(
        "{s:i, s:o, s:o, s:o, s:I, s:I, s:s, s:o}", "format", CAMPAIGN_FORMAT, "program",
        json_text(program), "arguments", arguments, "directory", json_text(folder), "timeout_ms",
        (json_int_t)options->target.timeout_ms, "memory_mb", (json_int_t)options->target.memory_mb,
        "trace", traces[target->trace], "modules", modules);

    json_object_set_new(value, "build", json_sprintf("%016" PRIx64, target->program.identity));
    if (options->change && options->change->pinned)
        json_object_set_new(value, "patch", describe_change(options->change));
    free(program);
    free(folder);
    return store_save_json(&recorder->store, "campaign.json", value, error);
}

int recorder_begin(struct recorder *recorder, const struct target *target, struct error *error)
{
    return store_create(&recorder->store, error) < 0 ? -1 : save_program(recorder, target, error);
}

void recorder_tell(struct recorder *recorder, enum record_kind kind, const char *text)
{
    if (recorder->journal.path)
        journal_add(&recorder->journal, kind, text);
}

void recorder_give_up(struct recorder *recorder, const struct stats *stats, const char *why)
{
    recorder_tell(recorder, RECORD_ERROR, why);
    if (recorder->journal.path)
        journal_flush(&recorder->journal, stats, &(struct error){""});
}

int recorder_save_case(struct recorder *recorder, struct test_case test, struct error *error)
{
    char name[HASH_NAME_SIZE];

    case_name(test, name);
    table_add(&recorder->known, hash_text(name));
    if (store_save_case(&recorder->store, test, error) < 0)
        return -1;
    recorder_tell(recorder, RECORD_INPUT, name);
    return 0;
}

static int take_record(void *context, enum record_kind kind, const char *text, struct error *error)
{
    struct recorder *recorder = context;

    (void)error;
    if (kind == RECORD_INPUT && !strchr(text, '/') &&
        table_get(&recorder->known, hash_text(text)) == NONE)
        array_push(&recorder->unread, string_copy(text));
    return 0;
}

int recorder_save_stats(struct recorder *recorder, const struct stats *stats, bool now,
                        struct error *error)
{
    uint64_t start = clock_now();

    if (!recorder->options->team)
        return stats_record(stats, &recorder->store, &recorder->agenda, now, error);
    if (start < recorder->sync_due && !now)
        return 0;
    if (journal_flush(&recorder->journal, stats, error) < 0 ||
        workers_sync(&recorder->team, (struct record_listener){take_record, recorder}, error) < 0 ||
        (!recorder->options->has_onlooker &&
         workers_save_totals(&recorder->team, &recorder->store, error) < 0))
        return -1;
    recorder->sync_due = start + MAX(SYNC_PERIOD, SYNC_SHARE * (clock_now() - start));
    return 0;
}
