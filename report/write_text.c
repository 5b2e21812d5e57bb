/* The report for a terminal. */
#include "report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"
#include "graph/cxx_names.h"

enum {
    CODE_WIDTH = 94,
    CODE_LINES = 4, /* of disassembly, up to the branch */
};

/* A name must not start a line of its own. */
static void append_name(struct buffer *out, const char *name)
{
    struct buffer printable = {0};

    text_append_printable(&printable, text_bytes(name));
    for (const char *at = buffer_text(&printable); *at; at++)
        buffer_printf(out, *at == '\n' || *at == '\t' ? "\\x%02x" : "%c", *at);
    buffer_free(&printable);
}

static void append_location(struct buffer *out, struct location location)
{
    if (location.file) {
        append_name(out, location.file->name);
        buffer_printf(out, ":%u ", location.line);
    } else if (location.module) {
        append_name(out, location.module);
        buffer_printf(out, "+%#" PRIx64 " ", location.offset);
    }

    char *function = cxx_name_of_symbol(location.function);

    append_name(out, function);
    free(function);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void write_totals(const struct report *report, struct buffer *out)
{
    uint32_t inputs = report->coverage.inputs.count;

    buffer_printf(out, "Coverage of %u input%s\n", inputs, plural(inputs));
    for (size_t i = 0; i < MEASURES; i++) {
        const struct tally *tally = &report->summary.tallies[i];

        /* Rounded down, so that 100% means all. */
        uint64_t permille = tally->total ? tally->covered * UINT64_C(1000) / tally->total : 0;

        if (tally->total)
            buffer_printf(out, "  %-10s%7u of %-7u %5.1f%%\n", measure_names[i], tally->covered,
                          tally->total, (double)permille / 10);
    }
}

static void write_shares(const struct report *report, struct buffer *out)
{
    buffer_printf(out, "\nEdges by folder\n  %7s %7s %7s %7s\n", "inputs", "covered", "added",
                  "alone");
    for (uint32_t i = 0; i < report->parts.count; i++) {
        const struct share *share = &report->summary.shares[i];

        buffer_printf(out, "  %7u %7u %7u %7u  ", report->parts.items[i].inputs.count,
                      share->covered[MEASURE_EDGES], share->added[MEASURE_EDGES],
                      share->alone[MEASURE_EDGES]);
        append_name(out, report->parts.items[i].folder);
        buffer_append_byte(out, '\n');
    }
}

static void append_finding(struct buffer *out, const struct part *part,
                           const struct part_finding *finding)
{
    buffer_append_text(out, "  ");
    append_name(out, finding->folder);
    buffer_append_text(out,
                       part_finding_fails(part, finding) ? "\n" : " (did not fail this time)\n");
}

static void append_rest(struct buffer *out, uint32_t count, uint32_t top)
{
    if (count > top)
        buffer_printf(out, "  and %u more\n", count - top);
}

static void write_findings(const struct report *report, uint32_t top, struct buffer *out)
{
    uint32_t count = 0;

    array_each(part, &report->parts) {
        array_each(finding, &part->findings) {
            buffer_append_text(out, count ? "" : "\nFindings\n");
            if (count++ < top)
                append_finding(out, part, finding);
        }
    }
    append_rest(out, count, top);
}

static void write_patch(const struct report *report, uint32_t top, struct buffer *out)
{
    const struct map *map = &report->join.program.map;
    const struct patch *patch = &report->patch;
    uint32_t with_code = patch->lines.count - patch->counts[LINE_NO_CODE], missed = 0;

    buffer_append_text(out, "\nPatch ");
    append_name(out, patch->name);
    buffer_printf(out, ": %u of %u changed line%s reached\n", patch->counts[LINE_REACHED],
                  with_code, plural(with_code));
    array_each(line, &patch->lines) {
        if (line->status.state == LINE_REACHED || line->status.state == LINE_NO_CODE ||
            missed++ >= top)
            continue;
        buffer_append_text(out, "  ");
        append_name(out, line->file);
        buffer_printf(out, ":%u %s", line->line, line_state_name(line->status.state));
        if (line->status.state == LINE_BLOCKED) {
            const struct blocker *blocker = &report->frontier.blockers.items[line->status.blocker];

            buffer_append_text(out, " at ");
            append_location(
                out, report_locate(report, blocker->block, blocker_place(map, blocker), NULL));
        }
        if (line->status.crash != NONE) {
            buffer_append_text(out, ", by the failure of ");
            append_name(out, coverage_input_path(&report->coverage, line->status.crash));
        }
        buffer_append_byte(out, '\n');
    }
    append_rest(out, missed, top);
}

static void append_code(struct buffer *out, const struct buffer *code)
{
    ARRAY(struct bytes) lines = {0};

    for (struct bytes rest = buffer_bytes(code), line; text_next_line(&rest, &line);)
        array_push(&lines, line);
    for (uint32_t i = lines.count - MIN(lines.count, CODE_LINES); i < lines.count; i++) {
        struct bytes line = lines.items[i];
        size_t size = MIN(line.size, CODE_WIDTH);

        while (size < line.size && (line.data[size] & 0xc0) == 0x80)
            size++;
        buffer_printf(out, "     | %.*s%s\n", (int)size, line.data, size < line.size ? "..." : "");
    }
    array_free(&lines);
}

static void write_blocker(const struct report *report, uint32_t index, struct buffer *out)
{
    const struct blocker *blocker = &report->frontier.blockers.items[index];
    const char *nearest = frontier_nearest_input(&report->frontier, index);
    struct place place = blocker_place(&report->join.program.map, blocker);
    struct buffer code = {0};

    buffer_printf(out, "%3u. ", index + 1);
    append_location(out, report_locate(report, blocker->block, place, &code));
    buffer_printf(out, ": %u block%s behind", blocker->behind, plural(blocker->behind));
    if (blocker->errors)
        buffer_printf(out, " (%u in error handling)", blocker->errors);
    buffer_append_byte(out, '\n');
    append_code(out, &code);
    buffer_append_text(out, "     ");
    frontier_describe(&report->frontier, index, out);
    if (nearest) {
        buffer_append_text(out, "\n     nearest: ");
        append_name(out, nearest);
    }
    buffer_append_byte(out, '\n');
    buffer_free(&code);
}

static void write_frontier(const struct report *report, uint32_t top, struct buffer *out)
{
    uint32_t count = report->ranked;

    if (!count)
        buffer_append_text(out,
                           "\nNo blockers: every branch that was reached went all its ways.\n");
    else
        buffer_printf(out, "\nBlockers, the best %u of %u\n", MIN(top, count), count);
    for (uint32_t i = 0; i < MIN(top, count); i++)
        write_blocker(report, i, out);
}

static void write_uncalled(const struct report *report, uint32_t top, struct buffer *out)
{
    if (report->uncalled.count)
        buffer_append_text(out, "\nNever called, with the blocks that a call could add\n");
    for (uint32_t i = 0; i < MIN(top, report->uncalled.count); i++) {
        buffer_printf(out, "  %7u  ", report->uncalled.items[i].behind);
        append_location(out, report_locate_function(report, report->uncalled.items[i].function));
        buffer_append_byte(out, '\n');
    }
    append_rest(out, report->uncalled.count, top);
}

static void write_unlinked(const struct report *report, uint32_t top, struct buffer *out)
{
    if (report->unlinked.count)
        buffer_append_text(out, "\nNot linked, with their blocks, which the totals include\n");
    for (uint32_t i = 0; i < MIN(top, report->unlinked.count); i++) {
        buffer_printf(out, "  %7u  ", report->unlinked.items[i].counts[MEASURE_BLOCKS]);
        append_name(out, report->unlinked.items[i].name);
        buffer_append_byte(out, '\n');
    }
    append_rest(out, report->unlinked.count, top);
}

void report_write_text(const struct report *report, uint32_t top, struct buffer *out)
{
    write_totals(report, out);
    if (report->parts.count > 1)
        write_shares(report, out);
    write_findings(report, top, out);
    if (report->patch.name)
        write_patch(report, top, out);
    write_frontier(report, top, out);
    write_uncalled(report, top, out);
    write_unlinked(report, top, out);
}

static bool has_finding(const struct part *part, const char *id)
{
    array_each(finding, &part->findings)
        if (strcmp(finding->id, id) == 0)
            return true;
    return false;
}

static void write_own(const struct report *report, uint32_t index, uint32_t top, struct buffer *out)
{
    const struct part *part = &report->parts.items[index], *other = &report->parts.items[!index];
    const uint32_t *alone = report->summary.shares[index].alone;
    difference_array differences = {0};

    buffer_printf(out, "\nOnly in %c: %u edge%s, %u line%s, %u function%s\n", 'A' + index,
                  alone[MEASURE_EDGES], plural(alone[MEASURE_EDGES]), alone[MEASURE_LINES],
                  plural(alone[MEASURE_LINES]), alone[MEASURE_FUNCTIONS],
                  plural(alone[MEASURE_FUNCTIONS]));
    array_each(finding, &part->findings)
        if (!has_finding(other, finding->id))
            append_finding(out, part, finding);
    report_differences(report, index, &differences);
    for (uint32_t i = 0; i < MIN(top, differences.count); i++) {
        buffer_printf(out, "  %5u block%-2s", differences.items[i].blocks,
                      plural(differences.items[i].blocks));
        append_location(out, report_locate_function(report, differences.items[i].function));
        buffer_append_byte(out, '\n');
    }
    append_rest(out, differences.count, top);
    array_free(&differences);
}

static void write_row(struct buffer *out, const char *name, double first, double second)
{
    buffer_printf(out, "  %-10s %12.0f %12.0f %+12.0f\n", name, first, second, second - first);
}

static double figure(const struct part *part, const char *key)
{
    return json_number_value(json_object_get(part->stats, key));
}

void report_write_comparison(const struct report *report, uint32_t top, struct buffer *out)
{
    const struct part *parts = report->parts.items;
    const struct share *shares = report->summary.shares;

    for (uint32_t i = 0; i < 2; i++) {
        buffer_printf(out, "%c: ", 'A' + i);
        append_name(out, parts[i].folder);
        buffer_append_byte(out, '\n');
    }
    buffer_printf(out, "\n  %-10s %12s %12s %12s\n", "", "A", "B", "B - A");
    for (size_t i = 0; i < MEASURES; i++)
        write_row(out, measure_names[i], shares[0].covered[i], shares[1].covered[i]);
    write_row(out, "inputs", parts[0].inputs.count, parts[1].inputs.count);
    if (parts[0].stats && parts[1].stats) {
        write_row(out, "findings", parts[0].findings.count, parts[1].findings.count);
        write_row(out, "runs", figure(&parts[0], "execs"), figure(&parts[1], "execs"));
        write_row(out, "seconds", figure(&parts[0], "seconds"), figure(&parts[1], "seconds"));
    }
    write_own(report, 0, top, out);
    write_own(report, 1, top, out);
}
