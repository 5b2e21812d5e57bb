#include "fuzzer/store/stats.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "common/base/clock.h"
#include "common/base/file.h"

#define SAVE_PERIOD (500 * MILLISECOND)
#define PATCH_LOG_PERIOD (200 * MILLISECOND)

static uint64_t number_in(const json_t *object, const char *key)
{
    return (uint64_t)json_integer_value(json_object_get(object, key));
}

static uint32_t count_in(const json_t *object, const char *key)
{
    return (uint32_t)number_in(object, key);
}

void stats_from_json(struct stats *stats, const json_t *value)
{
    const json_t *edges = json_object_get(value, "edges"), *patch = json_object_get(value, "patch");
    const json_t *errors = json_object_get(value, "errors"),
                 *rules = json_object_get(value, "invariants");
    const json_t *first = json_object_get(value, "first_finding_seconds");

    *stats = (struct stats){
        .execs = number_in(value, "execs"),
        .patch_hits = number_in(patch, "hits"),
        .seconds = json_number_value(json_object_get(value, "seconds")),
        .first_finding_seconds = json_is_number(first) ? json_number_value(first) : -1,
        .edges_covered = count_in(edges, "covered"),
        .edges_total = count_in(edges, "total"),
        .edges_unstable = count_in(edges, "unstable"),
        .corpus_size = count_in(value, "corpus"),
        .findings = count_in(value, "findings"),
        .failures = number_in(value, "failed_runs"),
        .incomplete_runs = number_in(value, "incomplete_runs"),
        .last_edge_seconds = json_number_value(json_object_get(value, "last_edge_seconds")),
        .has_patch = json_is_object(patch),
        .patch = {count_in(patch, "blocks"), count_in(patch, "reached"), NONE},
        .errors = {count_in(errors, "sites"), count_in(errors, "spared"),
                   count_in(errors, "minor_inputs")},
        .invariants = {.invariants = count_in(rules, "total"),
                       .violated = count_in(rules, "violated"),
                       .retired = count_in(rules, "retired"),
                       .states = count_in(rules, "states"),
                       .inputs = count_in(rules, "inputs")},
        .seed = number_in(value, "seed"),
    };
}

int stats_load(struct stats *stats, const struct store *store, struct error *error)
{
    struct stats saved;
    json_t *value;

    if (store_load_json(store, "stats.json", &value, error) < 0)
        return error_set(error, "%s\nChoose another folder with -o, or move that file away.",
                         error->message);
    stats_from_json(&saved, value);
    json_decref(value);
    *stats = (struct stats){
        .execs = saved.execs,
        .patch_hits = saved.patch_hits,
        .seconds = saved.seconds,
        .first_finding_seconds = saved.first_finding_seconds,
        .earlier_execs = saved.execs,
        .earlier_seconds = saved.seconds,
        .last_edge_seconds = saved.seconds,
    };
    return 0;
}

static json_t *describe_invariants(const struct state_figures *figures)
{
    if (!figures->invariants)
        return NULL;
    return json_pack("{s:I, s:I, s:I, s:I, s:I}", "total", (json_int_t)figures->invariants,
                     "violated", (json_int_t)figures->violated, "retired",
                     (json_int_t)figures->retired, "states", (json_int_t)figures->states, "inputs",
                     (json_int_t)figures->inputs);
}

json_t *stats_to_json(const struct stats *stats)
{
    json_t *edges =
        json_pack("{s:I, s:I, s:I}", "covered", (json_int_t)stats->edges_covered, "total",
                  (json_int_t)stats->edges_total, "unstable", (json_int_t)stats->edges_unstable);
    json_t *patch =
        !stats->has_patch
            ? NULL
            : json_pack("{s:I, s:I, s:I}", "blocks", (json_int_t)stats->patch.blocks, "reached",
                        (json_int_t)stats->patch.reached, "hits", (json_int_t)stats->patch_hits);
    json_t *errors = json_pack("{s:I, s:I, s:I}", "sites", (json_int_t)stats->errors.sites,
                               "spared", (json_int_t)stats->errors.spared, "minor_inputs",
                               (json_int_t)stats->errors.minor_inputs);
    json_t *first =
        stats->first_finding_seconds < 0 ? NULL : json_real(stats->first_finding_seconds);

    return json_pack("{s:i, s:I, s:f, s:o, s:o?, s:o?, s:I, s:I, s:I, s:I, s:f, s:o, s:o?, s:I}",
                     "format", CAMPAIGN_FORMAT, "execs", (json_int_t)stats->execs, "seconds",
                     stats->seconds, "edges", edges, "first_finding_seconds", first, "patch", patch,
                     "corpus", (json_int_t)stats->corpus_size, "findings",
                     (json_int_t)stats->findings, "failed_runs", (json_int_t)stats->failures,
                     "seed", (json_int_t)stats->seed, "last_edge_seconds", stats->last_edge_seconds,
                     "errors", errors, "invariants", describe_invariants(&stats->invariants),
                     "incomplete_runs", (json_int_t)stats->incomplete_runs);
}

int stats_save(const struct stats *stats, const struct store *store, struct error *error)
{
    return store_save_json(store, "stats.json", stats_to_json(stats), error);
}

static int append_row(const struct stats *stats, const char *path, struct error *error)
{
    int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    off_t end = fd < 0 ? 0 : lseek(fd, 0, SEEK_END);
    struct buffer row = {0};
    int status = 0;

    if (fd < 0)
        return error_errno(error, "cannot write %s", path);
    if (end <= 0)
        buffer_append_text(&row, "seconds\texecs\tedges\tpatch_reached\tpatch_hits\tfindings\n");
    buffer_printf(&row, "%.3f\t%" PRIu64 "\t%" PRIu32 "\t%" PRIu32 "\t%" PRIu64 "\t%" PRIu32 "\n",
                  stats->seconds, stats->execs, stats->edges_covered, stats->patch.reached,
                  stats->patch_hits, stats->findings);
    /* A short write sets no errno, and means that the disk is full. Its half row is taken back. */
    errno = ENOSPC;
    if (write(fd, row.data, row.size) != (ssize_t)row.size) {
        status = error_errno(error, "cannot write %s", path);
        if (ftruncate(fd, end) < 0)
            error_format(error, "%s\nIts last row may be cut short.", error->message);
    }
    close(fd);
    buffer_free(&row);
    return status;
}

int stats_record(const struct stats *stats, const struct store *store, struct stats_agenda *agenda,
                 bool now, struct error *error)
{
    uint64_t time = clock_now();
    /* Rows grow further apart, so that a long campaign's timeline stays small. */
    double gap = (stats->seconds - stats->earlier_seconds) / 20 * (double)SECOND;

    if ((clock_is_due(&agenda->save, time, SAVE_PERIOD) || now) &&
        stats_save(stats, store, error) < 0)
        return -1;
    /* Calls come every 100 ms or so, and the one nearest to the period is wanted. */
    if (agenda->patch_log_path && stats->patch_hits &&
        clock_is_due(&agenda->patch_log, time, PATCH_LOG_PERIOD - 40 * MILLISECOND) &&
        append_row(stats, agenda->patch_log_path, error) < 0)
        return -1;
    if (!clock_is_due(&agenda->timeline, time, MAX(PATCH_LOG_PERIOD, (uint64_t)gap)) && !now)
        return 0;

    char *path = path_join(store->root, "timeline.tsv");
    int status = append_row(stats, path, error);

    free(path);
    return status;
}
