#include "ci/phrases.h"

#include <inttypes.h>

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool continues(const struct verdict_line *last, const struct verdict_line *next)
{
    for (const struct verdict_line *line = last + 1; line <= next; line++)
        if (line->line != line[-1].line + 1 || (line < next && line->state != LINE_NO_CODE))
            return false;
    return !last->is_deletion && !next->is_deletion && last->obstacle == next->obstacle &&
           is_same_text(last->file, next->file) && is_same_text(last->function, next->function);
}

void stretches_unreached(const struct verdict *verdict, stretch_array *stretches)
{
    for (enum line_state state = LINE_BLOCKED; state < LINE_NO_CODE; state++) {
        uint32_t first = stretches->count;

        array_each(line, &verdict->lines) {
            if (line->state != state)
                continue;
            if (stretches->count > first &&
                continues(stretches->items[stretches->count - 1].last, line))
                stretches->items[stretches->count - 1].last = line;
            else
                array_push(stretches, {line, line});
        }
    }
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void append_findings(const struct verdict *verdict, struct buffer *out)
{
    uint32_t counts[STANDINGS] = {0};
    const char *separator = "";

    array_each(finding, &verdict->findings)
        counts[finding->standing]++;
    if (!counts[STANDING_NEW] && !counts[STANDING_NEWLY_REACHABLE]) {
        buffer_append_text(out, "nothing new");
        separator = ", ";
    }
    for (enum standing standing = 0; standing < STANDINGS; standing++) {
        if (!counts[standing])
            continue;
        buffer_printf(out, "%s%u %s finding%s", separator, counts[standing],
                      standing_name(standing), plural(counts[standing]));
        separator = ", ";
    }
}

void phrase_result(const struct verdict *verdict, struct buffer *out)
{
    if (verdict->result == RESULT_UNTOUCHED) {
        buffer_append_text(out, "Passed: the change touches no code in the program");
    } else if (verdict->result == RESULT_NOT_REACHED) {
        buffer_append_text(out, "Failed: no changed line ran");
    } else {
        buffer_append_text(out, verdict->result == RESULT_FAIL ? "Failed: " : "Passed: ");
        append_findings(verdict, out);
        if (!verdict_is_reached(verdict))
            buffer_append_text(out, ", but no changed line ran");
    }
}

static void append_tally(const struct verdict *verdict, bool of_deletions, struct buffer *out)
{
    uint32_t counts[LINE_STATES] = {0}, total = 0;

    array_each(line, &verdict->lines) {
        counts[line->state] += line->is_deletion == of_deletions;
        total += line->is_deletion == of_deletions && line->state != LINE_NO_CODE;
    }
    if (!total)
        return;
    buffer_printf(out, "%u of %u %s%s", counts[LINE_REACHED], total,
                  of_deletions ? "deletion" : "changed line", plural(total));
    buffer_append_text(out, of_deletions ? " reached" : " of code reached");
    for (enum line_state state = LINE_BLOCKED; state < LINE_NO_CODE; state++)
        if (counts[state])
            buffer_printf(out, ", %u %s", counts[state], line_state_name(state));
    buffer_append_text(out, "; ");
}

void phrase_reach(const struct verdict *verdict, struct buffer *out)
{
    append_tally(verdict, false, out);
    append_tally(verdict, true, out);
    buffer_printf(out, "%u of %u changed block%s ran", verdict->blocks_reached, verdict->blocks,
                  plural(verdict->blocks));
}

void phrase_effort(const struct verdict *verdict, struct buffer *out)
{
    buffer_printf(out, "%s against %.12s%s: %" PRIu64 " run%s in %.1f s", verdict->program,
                  verdict->base, verdict->has_base_build ? "" : ", which was not built",
                  verdict->runs, plural(verdict->runs), verdict->seconds);
}

void phrase_finding(const struct judged *finding, struct buffer *out)
{
    const struct spot *site = symptom_site(judged_chief(finding));

    buffer_append_text(out, judged_chief(finding)->kind);
    if (site)
        buffer_printf(out, " in %s at %s", site->function, site->file);
    if (site && site->line)
        buffer_printf(out, ":%u", site->line);
    if (!finding->is_reproduced)
        buffer_append_text(out, " (not reproduced)");
}

void phrase_input(const struct verdict *verdict, const struct judged *finding, struct buffer *out)
{
    const char *name = judged_chief(finding)->input_name;

    buffer_printf(out, "%s/findings/%s/%s", verdict->folder, finding->id, name ? name : "input");
}

void phrase_stretch(struct stretch stretch, struct buffer *out)
{
    buffer_printf(out, "%s%s:%u", stretch.first->is_deletion ? "the deletion before " : "",
                  stretch.first->file, stretch.first->line);
    if (stretch.last != stretch.first)
        buffer_printf(out, "-%u", stretch.last->line);
}

void phrase_cause(const struct verdict *verdict, struct stretch stretch, struct buffer *out)
{
    const struct verdict_line *line = stretch.first;

    if (line->state == LINE_BLOCKED) {
        const struct obstacle *obstacle = &verdict->obstacles.items[line->obstacle];

        buffer_printf(out, "blocked at %s:%u: %s", obstacle->file, obstacle->line,
                      obstacle->description);
    } else if (line->state == LINE_NOT_CALLED) {
        buffer_printf(out, "not called: nothing leads from the harness to %s", line->function);
    } else {
        buffer_printf(out, "not compiled into %s", verdict->program);
    }
}
