#include "ci/write.h"

#include "ci/phrases.h"
#include "common/base/file.h"
#include "common/base/json.h"

static const char *const standing_keys[STANDINGS] = {"new", "newly_reachable", "existing"};

static json_t *text_or_null(const char *text)
{
    return text ? json_text(text) : json_null();
}

static json_t *describe_spot(const struct spot *spot)
{
    return json_pack("{s:o, s:I, s:o}", "file", json_text(spot->file), "line",
                     (json_int_t)spot->line, "function", json_text(spot->function));
}

static json_t *describe_finding(const struct verdict *verdict, const struct judged *finding)
{
    const struct symptom *symptom = judged_chief(finding);
    json_t *stack = json_array();
    struct buffer input = {0};

    phrase_input(verdict, finding, &input);
    array_each(spot, &symptom->stack)
        json_array_append_new(stack, describe_spot(spot));

    json_t *value = json_pack(
        "{s:o, s:s, s:b, s:o, s:b, s:o, s:o?, s:o}", "id", json_text(finding->id), "standing",
        standing_keys[finding->standing], "fails", finding->fails, "kind", json_text(symptom->kind),
        "reproduced", finding->is_reproduced, "input", json_text(buffer_text(&input)), "site",
        symptom_site(symptom) ? describe_spot(symptom_site(symptom)) : NULL, "stack", stack);

    json_object_update_new(
        value,
        json_pack("{s:o, s:b, s:b, s:b, s:o?}", "program", json_text(finding->program), "draft",
                  finding->is_from_draft, "accepted", finding->is_accepted, "was_hidden",
                  finding->was_hidden, "cause", symptom->cause ? json_text(symptom->cause) : NULL));
    buffer_free(&input);
    return value;
}

static json_t *describe_obstacle(const struct obstacle *obstacle)
{
    return json_pack("{s:o, s:I, s:o, s:o, s:o}", "file", json_text(obstacle->file), "line",
                     (json_int_t)obstacle->line, "code", json_text(obstacle->code), "description",
                     json_text(obstacle->description), "nearest_input",
                     text_or_null(obstacle->nearest_input));
}

static json_t *describe_line(const struct verdict *verdict, const struct verdict_line *line)
{
    json_t *value = json_pack("{s:o, s:I, s:s}", "file", json_text(line->file), "line",
                              (json_int_t)line->line, "status", line_state_name(line->state));

    if (line->is_test)
        json_object_set_new(value, "test", json_true());
    if (line->is_reached_by_draft)
        json_object_set_new(value, "reached_by_draft", json_true());
    if (line->function)
        json_object_set_new(value, "function", json_text(line->function));
    if (line->state == LINE_REACHED)
        json_object_set_new(value, "witness", text_or_null(line->witness));
    if (line->state == LINE_BLOCKED)
        json_object_set_new(value, "blocker",
                            describe_obstacle(&verdict->obstacles.items[line->obstacle]));
    return value;
}

static json_t *describe_programs(const struct verdict *verdict)
{
    json_t *programs = json_array();

    array_each(program, &verdict->programs)
        json_array_append_new(programs, json_pack("{s:o, s:o, s:I, s:b, s:b}", "name",
                                                  json_text(program->name), "folder",
                                                  json_text(program->folder), "execs",
                                                  (json_int_t)program->runs, "same",
                                                  program->is_same, "draft", program->is_draft));
    return programs;
}

static json_t *describe_differences(const struct verdict *verdict, enum difference_kind kind)
{
    json_t *list = json_array();

    array_each(difference, &verdict->differences[kind].list) {
        const char *below = path_below(difference->input, verdict->folder);

        json_array_append_new(
            list, json_pack("{s:o, s:o, s:o, s:o, s:b, s:o?, s:o}", "id", json_text(difference->id),
                            "input", json_text(below ? below : difference->input), "base",
                            json_text(difference->base), "head", json_text(difference->head),
                            "fails", difference_fails(verdict, kind, difference), "site",
                            difference->file
                                ? describe_spot(&(struct spot){difference->function,
                                                               difference->file, difference->line})
                                : NULL,
                            "refused_seed", text_or_null(difference->refused_seed)));
    }
    return list;
}

void verdict_write_json(const struct verdict *verdict, struct buffer *out)
{
    static const char *const results[] = {"pass", "untouched", "fail", "not-reached"};
    json_t *findings = json_array(), *lines = json_array(), *deletions = json_array();
    json_t *value = json_pack(
        "{s:i, s:s, s:o, s:b, s:o, s:I, s:f, s:{s:I, s:I}, s:[], s:[], s:[], s:o, s:o, s:o}",
        "format", VERDICT_FORMAT, "result", results[verdict->result], "base",
        json_text(verdict->base), "base_built", verdict->has_base_build, "program",
        json_text(verdict->programs.count ? verdict->programs.items[0].name : ""), "execs",
        (json_int_t)verdict->runs, "seconds", verdict->seconds, "patch", "blocks",
        (json_int_t)verdict->blocks, "reached", (json_int_t)verdict->blocks_reached,
        standing_keys[0], standing_keys[1], standing_keys[2], "findings", findings, "lines", lines,
        "deletions", deletions);

    json_object_update_new(
        value, json_pack("{s:b, s:o, s:o, s:o, s:I}", "tested", verdict_is_reached(verdict),
                         "programs", describe_programs(verdict), "behavior",
                         describe_differences(verdict, DIFFERENCE_BEHAVIOR), "slowdowns",
                         describe_differences(verdict, DIFFERENCE_SLOWDOWN), "compared",
                         (json_int_t)verdict->differences[DIFFERENCE_BEHAVIOR].compared));
    array_each(finding, &verdict->findings) {
        json_array_append_new(json_object_get(value, standing_keys[finding->standing]),
                              json_text(finding->id));
        json_array_append_new(findings, describe_finding(verdict, finding));
    }
    array_each(line, &verdict->lines)
        json_array_append_new(line->is_deletion ? deletions : lines, describe_line(verdict, line));
    json_append(out, value);
}
