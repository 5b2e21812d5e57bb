#include "fuzzer/stats.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

int stats_load(struct stats *stats, const struct store *store, struct error *error)
{
    json_t *saved;

    *stats = (struct stats){.first_finding_seconds = -1};
    if (store_load_json(store, "stats.json", &saved, error) < 0)
        return error_set(error, "%s\nChoose another folder with -o, or move that file away.",
                         error->message);

    const json_t *first = json_object_get(saved, "first_finding_seconds");

    stats->execs = stats->earlier_execs =
        (uint64_t)json_integer_value(json_object_get(saved, "execs"));
    stats->seconds = stats->earlier_seconds = json_number_value(json_object_get(saved, "seconds"));
    stats->last_edge_seconds = stats->seconds;
    stats->patch_hits =
        (uint64_t)json_integer_value(json_object_get(json_object_get(saved, "patch"), "hits"));
    if (json_is_number(first))
        stats->first_finding_seconds = json_number_value(first);
    json_decref(saved);
    return 0;
}

int stats_save(const struct stats *stats, const struct store *store, struct error *error)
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

    return store_save_json(
        store, "stats.json",
        json_pack("{s:i, s:I, s:f, s:o, s:o?, s:o?, s:I, s:I, s:I, s:I, s:o}", "format",
                  CAMPAIGN_FORMAT, "execs", (json_int_t)stats->execs, "seconds", stats->seconds,
                  "edges", edges, "first_finding_seconds", first, "patch", patch, "corpus",
                  (json_int_t)stats->corpus_size, "findings", (json_int_t)stats->findings,
                  "failed_runs", (json_int_t)stats->failures, "seed", (json_int_t)stats->seed,
                  "errors", errors),
        error);
}

int stats_append_row(const struct stats *stats, const char *path, struct error *error)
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
