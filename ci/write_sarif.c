#include "ci/write.h"

#include <ctype.h>
#include <stdlib.h>

#include "ci/phrases.h"
#include "common/base/json.h"
#include "common/base/text.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum {
    /* GitHub refuses a run of more than 25,000 results, and shows 5,000. */
    STRETCHES_LISTED = 1000,
    FRAMES_LISTED = 40,
};

struct sarif {
    const struct verdict *verdict;
    json_t *rules, *results;
    struct interned rule_names;
};

/* Empties `text`. Braces would be placeholders there, and [a](b) a link. */
static json_t *take_message(struct buffer *text)
{
    char *printable = text_printable(buffer_text(text));
    bool has_link = strstr(printable, "](") != NULL;

    buffer_clear(text);
    for (const char *at = printable; *at; at++) {
        if (*at == '{' || *at == '}')
            buffer_append_byte(text, (uint8_t)*at);
        if (has_link && strchr("[]\\", *at))
            buffer_append_byte(text, '\\');
        buffer_append_byte(text, (uint8_t)*at);
    }

    json_t *message = json_pack("{s:s}", "text", buffer_text(text));

    buffer_free(text);
    free(printable);
    return message;
}

static json_t *artifact_of(const char *path)
{
    struct buffer uri = {0};

    buffer_append_text(&uri, *path == '/' ? "file://" : "");
    for (const uint8_t *at = (const uint8_t *)path; *at; at++)
        buffer_printf(&uri, isalnum(*at) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);

    json_t *artifact = json_pack("{s:s, s:s*}", "uri", buffer_text(&uri), "uriBaseId",
                                 *path == '/' ? NULL : "%SRCROOT%");

    buffer_free(&uri);
    return artifact;
}

static json_t *location_of(const char *path, uint32_t first, uint32_t last, const char *function)
{
    /* GitHub asks for columns too. A region ends at the first column of the line after it. */
    json_t *region =
        first ? json_pack("{s:I, s:i, s:I, s:i}", "startLine", (json_int_t)first, "startColumn", 1,
                          "endLine", (json_int_t)last + 1, "endColumn", 1)
              : NULL;

    return json_pack("{s:{s:o, s:o*}, s:o*}", "physicalLocation", "artifactLocation",
                     artifact_of(path), "region", region, "logicalLocations",
                     function ? json_pack("[{s:o, s:s}]", "fullyQualifiedName", json_text(function),
                                          "kind", "function")
                              : NULL);
}

static json_t *location_of_spot(const struct spot *spot)
{
    return location_of(spot->file, spot->line, spot->line, spot->function);
}

/* A kind of result. */
struct rule {
    const char *name, *summary, *help;
};

/* Takes over the references to `message` and `location`. */
static json_t *add_result(struct sarif *sarif, struct rule rule, const char *level, json_t *message,
                          json_t *location)
{
    uint32_t index = intern_text(&sarif->rule_names, rule.name);
    json_t *result =
        json_pack("{s:o, s:I, s:s, s:o, s:[o]}", "ruleId", json_text(rule.name), "ruleIndex",
                  (json_int_t)index, "level", level, "message", message, "locations", location);

    if (index == json_array_size(sarif->rules))
        json_array_append_new(
            sarif->rules,
            json_pack("{s:o, s:{s:s}, s:{s:o}, s:{s:s}}", "id", json_text(rule.name),
                      "shortDescription", "text", rule.summary, "fullDescription", "text",
                      json_sprintf("%s. %s", rule.summary, rule.help), "help", "text", rule.help));
    json_array_append_new(sarif->results, result);
    return result;
}

/* GitHub shows a code flow, outermost call first, and ignores a stack. */
static void add_code_flow(json_t *result, const json_t *frames)
{
    json_t *steps = json_array();

    for (size_t i = json_array_size(frames); i--;)
        json_array_append(steps, json_array_get(frames, i));
    if (json_array_size(steps))
        json_object_set_new(result, "codeFlows",
                            json_pack("[{s:[{s:O}]}]", "threadFlows", "locations", steps));
    json_decref(steps);
}

static void add_finding(struct sarif *sarif, const struct judged *finding)
{
    const struct symptom *symptom = judged_chief(finding);
    const struct spot *site = symptom_site(symptom);
    bool is_old = finding->standing == STANDING_EXISTING;
    json_t *frames = json_array();
    struct buffer text = {0};

    phrase_finding(finding, &text);
    buffer_printf(&text, " is %s. ", is_old ? "on the base too" : standing_name(finding->standing));
    if (symptom->cause)
        buffer_printf(&text, "%s. ", symptom->cause);
    buffer_append_text(&text, "Input: ");
    phrase_input(sarif->verdict, finding, &text);

    /* GitHub drops a result that has no location. */
    json_t *result =
        add_result(sarif,
                   (struct rule){symptom->kind, "An input makes the program fail",
                                 "Run gimlet replay on the input to see the fault again."},
                   finding->fails ? "error" : "warning", take_message(&text),
                   site ? location_of_spot(site) : location_of(finding->program, 0, 0, NULL));

    array_each(spot, &symptom->stack)
        if (json_array_size(frames) < FRAMES_LISTED)
            json_array_append_new(frames, json_pack("{s:o}", "location", location_of_spot(spot)));
    add_code_flow(result, frames);
    json_object_update_new(result,
                           json_pack("{s:s, s:{s:o}, s:[{s:o}], s:{s:o}}", "baselineState",
                                     is_old ? "unchanged" : "new", "partialFingerprints",
                                     "gimletFinding/v1", json_text(finding->id), "stacks", "frames",
                                     frames, "properties", "report", json_text(symptom->report)));
}

static void add_difference(struct sarif *sarif, enum difference_kind kind,
                           const struct difference *difference)
{
    static const struct rule rules[DIFFERENCE_KINDS] = {
        [DIFFERENCE_BEHAVIOR] = {"behavior", "An input gives another result than on the base",
                                 "If the change means that, pass its id to --accept."},
        [DIFFERENCE_SLOWDOWN] = {"slowdown", "An input costs much more than on the base",
                                 "If the change means that, pass its id to --accept."},
    };
    const struct verdict *verdict = sarif->verdict;
    struct buffer text = {0};

    phrase_difference(verdict, kind, difference, &text);
    buffer_printf(&text, ". Base: %s. Head: %s. Input: %s", difference->base, difference->head,
                  difference->input);

    json_t *result = add_result(
        sarif, rules[kind], difference_fails(verdict, kind, difference) ? "error" : "warning",
        take_message(&text),
        difference->file ? location_of(difference->file, difference->line, difference->line,
                                       difference->function)
                         : location_of(verdict->programs.items[0].name, 0, 0, NULL));

    json_object_set_new(result, "partialFingerprints",
                        json_pack("{s:o}", "gimletFinding/v1", json_text(difference->id)));
}

static void add_stretch(struct sarif *sarif, struct stretch stretch)
{
    const struct verdict_line *line = stretch.first;
    struct buffer text = {0};

    buffer_append_text(&text, line->is_deletion ? "The place of this deletion did not run: "
                                                : "This changed code did not run: ");
    phrase_cause(sarif->verdict, stretch, &text);

    json_t *result = add_result(
        sarif,
        (struct rule){line_state_name(line->state), "Changed code that the fuzzer did not run",
                      "Add a seed, a dictionary entry or a harness that leads there."},
        "note", take_message(&text),
        location_of(line->file, line->line, stretch.last->line, line->function));

    if (line->obstacle == NONE)
        return;

    const struct obstacle *obstacle = &sarif->verdict->obstacles.items[line->obstacle];

    json_object_set_new(
        result, "relatedLocations",
        json_pack("[o]", location_of(obstacle->file, obstacle->line, obstacle->line, NULL)));
}

void verdict_write_sarif(const struct verdict *verdict, struct buffer *out)
{
    struct sarif sarif = {verdict, json_array(), .results = json_array()};
    stretch_array stretches = {0};

    array_each(finding, &verdict->findings)
        add_finding(&sarif, finding);
    differences_each(difference, kind, verdict)
        add_difference(&sarif, kind, difference);
    stretches_unreached(verdict, &stretches);
    for (uint32_t i = 0; i < MIN(stretches.count, STRETCHES_LISTED); i++)
        add_stretch(&sarif, stretches.items[i]);
    json_append(out,
                json_pack("{s:s, s:s, s:[{s:{s:{s:s, s:s, s:o}}, s:o}]}", "$schema", SCHEMA,
                          "version", "2.1.0", "runs", "tool", "driver", "name", "Gimlet", "version",
                          GIMLET_VERSION, "rules", sarif.rules, "results", sarif.results));
    array_free(&stretches);
    intern_free(&sarif.rule_names);
}
