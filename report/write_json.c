/* The report as JSON. docs/report.md gives the keys. */
#include "report/report.h"

#include <math.h>
#include <stdlib.h>

#include "report/file_names.h"

enum {
    REPORT_FORMAT = 1
};

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

/* Empties the buffer. */
static json_t *take_text(struct buffer *text)
{
    json_t *value = text_or_null(text->size ? buffer_text(text) : NULL);

    buffer_free(text);
    return value;
}

static void set_count(json_t *object, const char *key, uint64_t count)
{
    json_object_set_new(object, key, json_integer((json_int_t)count));
}

static json_t *describe_location(struct location location)
{
    json_t *object =
        json_pack("{s:o, s:I, s:o}", "file", json_text(location.file ? location.file->name : ""),
                  "line", (json_int_t)location.line, "function", json_text(location.function));

    if (location.module) {
        json_object_set_new(object, "module", json_text(location.module));
        set_count(object, "offset", location.offset);
    }
    return object;
}

static void set_tallies(json_t *object, const struct tally tallies[MEASURES])
{
    for (size_t i = 0; i < MEASURES; i++)
        json_object_set_new(object, measure_names[i],
                            json_pack("{s:I, s:I}", "covered", (json_int_t)tallies[i].covered,
                                      "total", (json_int_t)tallies[i].total));
}

static json_t *describe_counts(const uint32_t counts[MEASURES])
{
    json_t *object = json_object();

    for (size_t i = 0; i < MEASURES; i++)
        set_count(object, measure_names[i], counts[i]);
    return object;
}

static json_t *describe_blocker(const struct report *report, uint32_t index)
{
    static const char *const kinds[BLOCKER_KINDS] = {
        [BLOCKER_BRANCH] = "branch",       [BLOCKER_POINTER] = "pointer",
        [BLOCKER_CALLBACK] = "callback",   [BLOCKER_DEAD_END] = "dead-end",
        [BLOCKER_EXCEPTION] = "exception",
    };
    const struct frontier *frontier = &report->frontier;
    const struct blocker *blocker = &frontier->blockers.items[index];
    const struct covered_block *block = &report->coverage.blocks.items[blocker->block];
    struct buffer code = {0}, way = {0}, wanted = {0}, closest = {0}, options = {0};
    json_t *object = describe_location(report_locate(
        report, blocker->block, blocker_place(&report->join.program.map, blocker), &code));

    set_count(object, "ways", blocker->others + 1U);
    frontier_describe_way(frontier, index, &way);
    frontier_describe_values(frontier, index, &wanted, &closest);
    frontier_describe_options(frontier, index, &options);
    json_object_set_new(object, "option", take_text(&options));
    json_object_update_new(
        object,
        json_pack("{s:I, s:I, s:f, s:s, s:o, s:o, s:I, s:I, s:o, s:o, s:o, s:s}", "behind",
                  (json_int_t)blocker->behind, "error_handling", (json_int_t)blocker->errors,
                  "score", round(blocker->score * 100) / 100, "kind", kinds[blocker->kind], "code",
                  take_text(&code), "description", take_text(&way), "tries",
                  (json_int_t)block->hits, "inputs", (json_int_t)block->inputs, "nearest_input",
                  text_or_null(frontier_nearest_input(frontier, index)), "wanted",
                  take_text(&wanted), "closest", take_text(&closest), "depends_on",
                  dependence_name(frontier_dependence(frontier, index))));
    return object;
}

static json_t *describe_frontier(const struct report *report)
{
    json_t *list = json_array();

    for (uint32_t i = 0; i < report->ranked; i++)
        json_array_append_new(list, describe_blocker(report, i));
    return list;
}

static json_t *describe_changed_line(const struct report *report, const struct patch_line *line)
{
    const struct line_status *status = &line->status;

    return json_pack("{s:o, s:I, s:b, s:s, s:o, s:o, s:o?}", "file", json_text(line->file), "line",
                     (json_int_t)line->line, "deletion", line->is_deletion, "status",
                     line_state_name(status->state), "code", json_text(line->code), "input",
                     text_or_null(coverage_input_path(&report->coverage, status->witness)),
                     "blocker",
                     status->blocker == NONE ? NULL : describe_blocker(report, status->blocker));
}

static json_t *describe_patch(const struct report *report)
{
    if (!report->patch.name)
        return json_null();

    json_t *lines = json_array();

    array_each(line, &report->patch.lines)
        json_array_append_new(lines, describe_changed_line(report, line));
    return json_pack("{s:o, s:o}", "name", json_text(report->patch.name), "lines", lines);
}

static json_t *describe_uncalled(const struct report *report)
{
    json_t *list = json_array();

    array_each(uncalled, &report->uncalled) {
        json_t *object = describe_location(report_locate_function(report, uncalled->function));

        set_count(object, "blocks", uncalled->blocks);
        set_count(object, "behind", uncalled->behind);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *describe_unlinked(const struct report *report)
{
    json_t *list = json_array();

    array_each(member, &report->unlinked) {
        json_t *object = describe_counts(member->counts);

        json_object_set_new(object, "member", json_text(member->name));
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *describe_differences(const struct report *report, uint32_t part)
{
    difference_array differences = {0};
    json_t *list = json_array();

    if (report->parts.count > 1)
        report_differences(report, part, &differences);
    array_each(difference, &differences) {
        json_t *object = describe_location(report_locate_function(report, difference->function));

        set_count(object, "edges", difference->edges);
        set_count(object, "blocks", difference->blocks);
        json_array_append_new(list, object);
    }
    array_free(&differences);
    return list;
}

static json_t *describe_part(const struct report *report, uint32_t index)
{
    const struct part *part = &report->parts.items[index];
    const struct share *share = &report->summary.shares[index];
    json_t *command = json_array();

    for (char *const *argument = part->argv.items; *argument; argument++)
        json_array_append_new(command, json_text(*argument));
    return json_pack(
        "{s:o, s:o, s:b, s:I, s:O?, s:O?, s:o, s:o, s:o, s:o}", "folder", json_text(part->folder),
        "command", command, "rebuilt", part->was_rebuilt, "inputs", (json_int_t)part->inputs.count,
        "execs", json_object_get(part->stats, "execs"), "seconds",
        json_object_get(part->stats, "seconds"), "covered", describe_counts(share->covered),
        "added", describe_counts(share->added), "alone", describe_counts(share->alone), "alone_in",
        describe_differences(report, index));
}

static json_t *describe_finding(const struct report *report, const struct part *part,
                                const struct part_finding *finding)
{
    const json_t *site = json_object_get(finding->description, "site");
    const char *path = json_string_value(json_object_get(site, "file"));
    char *file = path && *path ? file_name_to_show(path, report->root) : NULL;
    json_t *object = json_pack(
        "{s:o, s:o, s:O?, s:o, s:O?, s:O?, s:b, s:s?}", "id", json_text(finding->id), "folder",
        json_text(finding->folder), "kind", json_object_get(finding->description, "kind"), "file",
        text_or_null(file), "line", json_object_get(site, "line"), "function",
        json_object_get(site, "function"), "still_fails", part_finding_fails(part, finding),
        "standing", part_finding_standing(part, finding));

    free(file);
    return object;
}

static json_t *describe_files(const struct report *report)
{
    static const char *const states[] = {
        [SOURCE_CURRENT] = "current", [SOURCE_CHANGED] = "changed", [SOURCE_MISSING] = "missing"};
    json_t *list = json_array();

    array_each(file, &report->summary.files) {
        json_t *object = json_pack("{s:o, s:s}", "file", json_text(file->name), "source",
                                   states[file->source.state]);

        set_tallies(object, file->tallies);
        json_array_append_new(list, object);
    }
    return list;
}

static json_t *describe_hidden_edge(const struct report *report, const char *kind,
                                    struct location from, struct location to, uint32_t witness)
{
    json_t *object = describe_location(from);

    json_object_update_new(
        object, json_pack("{s:s, s:o, s:o}", "kind", kind, "to", describe_location(to), "input",
                          text_or_null(coverage_input_path(&report->coverage, witness))));
    return object;
}

static void add_jumps(const struct report *report, uint32_t index, json_t *list)
{
    const struct map *map = &report->join.program.map;
    const struct map_block *block = &map->blocks.items[index];

    for (uint32_t way = 0; way < block->successors.count; way++) {
        struct blocker jump = {BLOCKER_BRANCH, index, way, .next = map_successor(map, block, way)};

        if (coverage_reached(&report->coverage, jump.next))
            json_array_append_new(
                list,
                describe_hidden_edge(
                    report, "jump", report_locate(report, index, blocker_place(map, &jump), NULL),
                    report_locate(report, jump.next, blocker_next_place(map, &jump), NULL),
                    report->coverage.blocks.items[jump.next].witness));
    }
}

static json_t *describe_hidden_edges(const struct report *report)
{
    const struct map *map = &report->join.program.map;
    json_t *list = json_array();

    array_each(edge, &report->coverage.hidden_edges) {
        const struct map_hook *hook = &map->hooks.items[edge->hook];
        struct place place = {map_function_of(map, hook->block)->file, hook->line};

        json_array_append_new(
            list,
            describe_hidden_edge(report, "call", report_locate(report, hook->block, place, NULL),
                                 report_locate_function(report, edge->function), edge->witness));
    }
    for (uint32_t i = 0; i < map->blocks.count; i++)
        if (map->blocks.items[i].exit == EXIT_JUMP && coverage_reached(&report->coverage, i) &&
            is_listed(map_function_of(map, i)))
            add_jumps(report, i, list);
    return list;
}

json_t *report_json(const struct report *report)
{
    json_t *root = json_pack("{s:i, s:I}", "format", REPORT_FORMAT, "inputs",
                             (json_int_t)report->coverage.inputs.count);
    json_t *warnings = json_array(), *parts = json_array(), *findings = json_array();

    set_tallies(root, report->summary.tallies);
    array_each(warning, &report->warnings)
        json_array_append_new(warnings, json_text(*warning));
    for (uint32_t i = 0; i < report->parts.count; i++)
        json_array_append_new(parts, describe_part(report, i));
    array_each(part, &report->parts)
        array_each(finding, &part->findings)
            json_array_append_new(findings, describe_finding(report, part, finding));
    json_object_update_new(
        root, json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "warnings", warnings, "campaigns",
                        parts, "findings", findings, "frontier", describe_frontier(report),
                        "uncalled", describe_uncalled(report), "files", describe_files(report),
                        "hidden_edges", describe_hidden_edges(report)));
    json_object_set_new(root, "unlinked", describe_unlinked(report));
    json_object_set_new(root, "patch", describe_patch(report));
    return root;
}
