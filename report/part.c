#include "report/part.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "fuzzer/store/store.h"

const char *part_recorded(const struct part *part, const char *key)
{
    return json_string_value(json_object_get(part->record, key));
}

static int load_finding(struct part *part, const struct store *store, const char *id,
                        struct error *error)
{
    struct part_finding finding = {string_copy(id), path_join(store->findings, id), NULL};
    char *name = string_format("findings/%s/finding.json", id);
    int status = store_load_json(store, name, &finding.description, error);

    array_push(&part->findings, finding);
    free(name);
    return status;
}

static int load_findings(struct part *part, const struct store *store, struct error *error)
{
    string_array ids = {0};
    int status = folder_exists(store->findings) ? folder_list(store->findings, &ids, error) : 0;

    array_each(id, &ids) {
        char *input = string_format("%s/%s/input", store->findings, *id);

        if (status == 0 && file_exists(input))
            status = load_finding(part, store, *id, error);
        free(input);
    }
    string_array_free(&ids);
    return status;
}

static int load_timeline(struct part *part, struct error *error)
{
    char *path = path_join(part->folder, "timeline.tsv");
    struct buffer text = {0};
    int status = file_exists(path) ? file_read(path, TIMELINE_LIMIT, &text, error) : 0;

    timeline_parse(&part->timeline, buffer_bytes(&text));
    buffer_free(&text);
    free(path);
    return status;
}

static int read_campaign(struct part *part, const struct store *store, struct error *error)
{
    bool failed = store_load_json(store, "campaign.json", &part->record, error) < 0 ||
                  store_load_json(store, "stats.json", &part->stats, error) < 0 ||
                  store_load_json(store, "ci.json", &part->verdict, error) < 0 ||
                  load_timeline(part, error) < 0 || load_findings(part, store, error) < 0 ||
                  coverage_add_campaign(&part->coverage, part->folder, error) < 0;

    return failed ? -1 : 0;
}

static int read_folder(struct part *part, struct error *error)
{
    char *record = path_join(part->folder, "campaign.json");
    struct store store;

    store_init(&store, part->folder, NULL);
    part->is_campaign =
        file_exists(record) || (folder_exists(store.corpus) && folder_exists(store.findings));

    int status = part->is_campaign ? read_campaign(part, &store, error)
                                   : coverage_add_corpus(&part->coverage, part->folder, error);

    store_free(&store);
    free(record);
    return status;
}

static void take_recorded_list(const struct part *part, const char *key, string_array *list)
{
    const json_t *items = json_object_get(part->record, key);

    for (size_t i = 0; i < json_array_size(items); i++)
        if (json_is_string(json_array_get(items, i)))
            array_push(list, string_copy(json_string_value(json_array_get(items, i))));
}

static int take_recorded_command(struct part *part, struct target_options *options,
                                 struct error *error)
{
    const char *program = part_recorded(part, "program");
    const char *directory = part_recorded(part, "directory");
    const char *trace = part_recorded(part, "trace");

    if (!program)
        return error_set(error,
                         "%s is not a campaign's folder, so it names no program\n"
                         "For a bare corpus, end the command with -- PROGRAM [ARG]...",
                         part->folder);
    if (!file_exists(program))
        return error_set(error,
                         "%s, which %s fuzzed, is gone\n"
                         "Build it again, or end the command with -- PROGRAM [ARG]...",
                         program, part->folder);
    array_push(&part->argv, string_copy(program));
    take_recorded_list(part, "arguments", &part->argv);
    take_recorded_list(part, "modules", &part->modules);
    if (!options->modules.count)
        options->modules = part->modules;
    if (options->trace == TRACE_AUTO && trace && strcmp(trace, "traps") == 0)
        options->trace = TRACE_TRAPS;
    if (directory && folder_exists(directory))
        options->directory = directory;
    return 0;
}

static uint64_t limit_for(const struct part *part, uint64_t given, const char *key, uint64_t usual)
{
    const json_t *recorded = json_object_get(part->record, key);

    if (given != AS_RECORDED)
        return given;
    return json_is_integer(recorded) && json_integer_value(recorded) >= 0 &&
                   json_integer_value(recorded) <= INT32_MAX
               ? (uint64_t)json_integer_value(recorded)
               : usual;
}

static int open_target(struct part *part, struct target_options options, struct error *error)
{
    if (!options.argv && take_recorded_command(part, &options, error) < 0)
        return -1;
    for (char *const *argument = options.argv; argument && *argument; argument++)
        array_push(&part->argv, string_copy(*argument));
    array_push(&part->argv, NULL);
    options.argv = part->argv.items;
    options.timeout_ms =
        MAX(limit_for(part, options.timeout_ms, "timeout_ms", DEFAULT_TIMEOUT_MS), 1U);
    options.memory_mb = limit_for(part, options.memory_mb, "memory_mb", DEFAULT_MEMORY_MB);
    part->target = target_open(&options, error);
    return part->target ? 0 : -1;
}

int part_load(struct part *part, const char *folder, struct target_options options,
              struct error *error)
{
    *part = (struct part){.folder = folder};
    if (!file_exists(folder))
        return error_set(error, "there is no folder %s\nName the one that gimlet fuzz -o wrote.",
                         folder);
    if (read_folder(part, error) < 0 || open_target(part, options, error) < 0)
        return -1;
    if (!part->is_campaign && !part->coverage.inputs.count)
        return error_set(error, "there is no input file in %s", folder);
    if (coverage_measure(&part->coverage, part->target, error) < 0)
        return -1;

    const char *build = part_recorded(part, "build");

    part->was_rebuilt = build && strtoull(build, NULL, 16) != part->coverage.build;
    return 0;
}

void part_free(struct part *part)
{
    array_each(finding, &part->findings) {
        free(finding->id);
        free(finding->folder);
        json_decref(finding->description);
    }
    array_free(&part->findings);
    coverage_free(&part->coverage);
    target_close(part->target);
    string_array_free(&part->argv);
    array_free(&part->timeline.rows);
    json_decref(part->record);
    json_decref(part->stats);
    json_decref(part->verdict);
    string_array_free(&part->modules);
    free(part->blocks);
}

bool part_finding_fails(const struct part *part, const struct part_finding *finding)
{
    array_each(input, &part->coverage.inputs)
        if (input->is_finding && input->outcome >= OUTCOME_CRASH &&
            path_below(input->path, finding->folder))
            return true;
    return false;
}

const char *part_finding_standing(const struct part *part, const struct part_finding *finding)
{
    static const char *const standings[] = {"new", "newly_reachable", "existing"};

    for (size_t i = 0; i < COUNT_OF(standings); i++) {
        const json_t *ids = json_object_get(part->verdict, standings[i]);

        for (size_t j = 0; j < json_array_size(ids); j++) {
            const char *id = json_string_value(json_array_get(ids, j));

            if (id && strcmp(id, finding->id) == 0)
                return standings[i];
        }
    }
    return NULL;
}
