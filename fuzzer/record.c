/* Keeping the campaign's folder and its listener up to date. */
#include "fuzzer/campaign_state.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/file.h"

#define PROGRESS_PERIOD (100 * MILLISECOND)

static json_t *describe_change(const struct change *change)
{
    return json_pack("{s:o, s:o, s:o?}", "name", json_text(change->name), "pinned",
                     json_text(change->pinned), "repository",
                     change->root ? json_text(change->root) : NULL);
}

int record_program(const struct campaign *campaign, struct error *error)
{
    static const char *const traces[] = {
        [TRACE_PLUGIN] = "plugin", [TRACE_PT] = "pt", [TRACE_TRAPS] = "traps"};
    const struct campaign_options *options = &campaign->options;
    char *program = path_absolute(campaign->target->path), *folder = path_absolute(".");
    json_t *arguments = json_array(), *modules = json_array();

    for (char *const *argument = options->target.argv + 1; *argument; argument++)
        json_array_append_new(arguments, json_text(*argument));
    array_each(pattern, &options->target.modules)
        json_array_append_new(modules, json_text(*pattern));

    json_t *value = json_pack(
        "{s:i, s:o, s:o, s:o, s:I, s:I, s:s, s:o}", "format", CAMPAIGN_FORMAT, "program",
        json_text(program), "arguments", arguments, "directory", json_text(folder), "timeout_ms",
        (json_int_t)options->target.timeout_ms, "memory_mb", (json_int_t)options->target.memory_mb,
        "trace", traces[campaign->target->trace], "modules", modules);

    json_object_set_new(value, "build",
                        json_sprintf("%016" PRIx64, campaign->target->program.identity));
    if (options->change && options->change->pinned)
        json_object_set_new(value, "patch", describe_change(options->change));
    free(program);
    free(folder);
    return store_save_json(&campaign->store, "campaign.json", value, error);
}

static void refresh(struct campaign *campaign, uint64_t now)
{
    struct stats *stats = &campaign->stats;

    stats->seconds = stats->earlier_seconds + clock_seconds(now - campaign->started);
    stats->edges_total = campaign->target->program.edge_count;
    stats->corpus_size = campaign->corpus.entries.count;
    stats->invariants = states_figures(campaign->states);
    stats->has_patch = campaign->options.change || campaign->steering.aim;
    stats->patch = campaign->steering.aim ? aim_progress(campaign->steering.aim)
                                          : (struct aim_progress){.distance = NONE};
    if (stats->findings && stats->first_finding_seconds < 0)
        stats->first_finding_seconds = stats->seconds;
}

int record_progress(struct campaign *campaign, bool now, struct error *error)
{
    const struct campaign_options *options = &campaign->options;
    struct agenda *agenda = &campaign->agenda;
    uint64_t time = clock_now();

    if (*campaign->deferred.message)
        return error_set(error, "%s", campaign->deferred.message);
    if (!clock_is_due(&agenda->progress, time, PROGRESS_PERIOD) && !now)
        return 0;
    refresh(campaign, time);
    admit_explain_stall(campaign);
    if (options->listener.progress)
        options->listener.progress(options->listener.context, &campaign->stats);
    if (options->team)
        return share_sync(campaign, now, error);
    return stats_record(&campaign->stats, &campaign->store, &agenda->files, now, error);
}
