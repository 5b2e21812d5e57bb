/*
 * The report as one page. Its markup is fixed: all that comes from the user is JSON, which the
 * page's script shows as text. Each source file is an element of its own, parsed when it is opened.
 */
#include "report/report.h"

#include <stdlib.h>

#include "common/base/file.h"
#include "common/base/hash.h"
#include "common/base/text.h"

#define EMBED(name, path)                                                                          \
    extern const char name[];                                                                      \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection")

EMBED(page_markup, "report/page/body.html");
EMBED(page_style, "report/page/style.css");
EMBED(page_script, "report/page/script.js");

enum {
    FINDING_TEXT_LIMIT = 1 << 16,
    PLOT_POINTS = 1000,
};

/* As in script.js. */
enum line_mark {
    MARK_RAN = 1 << 0,
    MARK_PARTIAL = 1 << 1,
    MARK_ERROR = 1 << 2,
};

/* Without a '<', nothing in the data can end its element or open a comment. */
static int append_escaped(const char *piece, size_t size, void *out)
{
    for (size_t start = 0, i = 0; i <= size; i++) {
        if (i < size && piece[i] != '<')
            continue;
        buffer_append(out, piece + start, i - start);
        buffer_append_text(out, i < size ? "\\u003c" : "");
        start = i + 1;
    }
    return 0;
}

/* Takes over the reference to `value`. */
static void append_data(struct buffer *out, const char *class, json_t *value)
{
    buffer_printf(out, "<script type=\"application/json\" class=\"%s\">", class);
    json_dump_callback(value, append_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(9));
    buffer_append_text(out, "</script>\n");
    json_decref(value);
}

static json_t *take_string(struct buffer *text)
{
    json_t *value = json_stringn(buffer_text(text), text->size);

    buffer_free(text);
    return value;
}

static json_t *describe_timeline(const struct timeline *timeline)
{
    uint32_t count = timeline->rows.count, shown = MIN(count, PLOT_POINTS);
    json_t *object = json_object();

    for (size_t series = 0; series < SERIES_COUNT; series++) {
        json_t *values = json_array();

        for (uint64_t i = 1; i <= shown; i++)
            json_array_append_new(
                values, json_real(timeline->rows.items[i * count / shown - 1].values[series]));
        json_object_set_new(object, series_names[series], values);
    }
    return object;
}

static json_t *read_finding(const struct part_finding *finding)
{
    char *path = path_join(finding->folder, "report.txt");
    struct buffer raw = {0}, text = {0};
    struct error error;

    if (file_read_start(path, FINDING_TEXT_LIMIT, &raw, &error) < 0)
        buffer_assign(&raw, text_bytes(error.message));
    text_append_printable(&text, buffer_bytes(&raw));
    buffer_free(&raw);
    free(path);
    return take_string(&text);
}

/* A list of ci.json, from every part that has one. */
static json_t *collect_from_verdicts(const struct report *report, const char *key)
{
    json_t *list = json_array();

    array_each(part, &report->parts)
        json_array_extend(list, json_object_get(part->verdict, key));
    return list;
}

static json_t *describe_extras(const struct report *report)
{
    json_t *timelines = json_array(), *findings = json_array(), *inputs = json_array();

    array_each(part, &report->parts) {
        json_array_append_new(timelines, describe_timeline(&part->timeline));
        array_each(finding, &part->findings)
            json_array_append_new(findings, read_finding(finding));
    }
    array_each(input, &report->coverage.inputs)
        json_array_append_new(inputs, json_text(input->path));
    return json_pack("{s:o, s:o, s:o, s:o, s:o}", "timelines", timelines, "finding_texts", findings,
                     "inputs", inputs, "behavior", collect_from_verdicts(report, "behavior"),
                     "slowdowns", collect_from_verdicts(report, "slowdowns"));
}

/* Number, flags, hits, an input that ran it, and the one folder that did; -1 for none. */
static json_t *describe_line(const struct report *report, const struct listed_line *line)
{
    int flags = (line->parts ? MARK_RAN : 0) | (line->is_partial ? MARK_PARTIAL : 0) |
                (line->handles_error ? MARK_ERROR : 0);
    bool is_alone = report->parts.count > 1 && __builtin_popcountll(line->parts) == 1;

    return json_pack("[I, i, I, I, i]", (json_int_t)line->number, flags, (json_int_t)line->hits,
                     line->witness < WITNESS_STARTUP ? (json_int_t)line->witness : -1,
                     is_alone ? __builtin_ctzll(line->parts) : -1);
}

/* A checking build carries its invariants. Each is a line and a claim. */
static json_t *describe_invariants(const struct report *report, const struct listed_file *file)
{
    const struct interned *strings = &report->join.program.map.strings;
    json_t *list = json_array();
    struct table shown = {0};

    array_each(part, &report->parts) {
        const struct invariants *checks = &part->target->program.probes.checks;

        array_each(invariant, &checks->all) {
            uint32_t string = intern_find(strings, invariant_file(checks, invariant));
            struct buffer claim = {0};

            if (invariant->reused || summary_file(&report->summary, string) != file)
                continue;
            invariant_describe(checks, invariant, &claim);
            if (table_add(&shown, hash_combine(hash_text(buffer_text(&claim)), invariant->line)))
                json_array_append_new(list, json_pack("[I, o]", (json_int_t)invariant->line,
                                                      json_text(buffer_text(&claim))));
            buffer_free(&claim);
        }
    }
    table_free(&shown);
    return list;
}

static json_t *describe_source(const struct report *report, const struct listed_file *file)
{
    json_t *lines = json_array();
    struct buffer text = {0};

    array_each(line, &file->source.lines) {
        text_append_printable(&text, *line);
        buffer_append_byte(&text, '\n');
    }
    array_each(line, &file->lines)
        json_array_append_new(lines, describe_line(report, line));
    return json_pack("{s:o, s:o, s:o}", "text", take_string(&text), "lines", lines, "invariants",
                     describe_invariants(report, file));
}

void report_write_html(const struct report *report, struct buffer *out)
{
    buffer_printf(out,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                  "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                  "<title>Gimlet report</title>\n<style>\n%s</style>\n</head>\n<body>\n%s",
                  page_style, page_markup);
    append_data(out, "report", report_json(report));
    append_data(out, "extras", describe_extras(report));
    array_each(file, &report->summary.files)
        append_data(out, "source", describe_source(report, file));
    buffer_printf(out, "<script>\n%s</script>\n</body>\n</html>\n", page_script);
}
