#include "ci/phrases.h"

#include "common/base/string_set.h"

#include <inttypes.h>
#include <stdlib.h>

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
           last->is_reached_by_draft == next->is_reached_by_draft &&
           is_same_text(last->file, next->file) && is_same_text(last->function, next->function);
}

static int by_cause(const void *left, const void *right)
{
    const struct verdict_line *a = ((const struct stretch *)left)->first,
                              *b = ((const struct stretch *)right)->first;

    if (a->state != b->state)
        return ORDER(a->state, b->state);
    return a->obstacle != b->obstacle ? ORDER(a->obstacle, b->obstacle) : ORDER(a, b);
}

void stretches_unreached(const struct verdict *verdict, stretch_array *stretches)
{
    for (enum line_state state = LINE_BLOCKED; state < LINE_NO_CODE; state++) {
        uint32_t first = stretches->count;

        array_each(line, &verdict->lines) {
            if (line->state != state || (line->is_test && state == LINE_NOT_COMPILED))
                continue;
            if (stretches->count > first &&
                continues(stretches->items[stretches->count - 1].last, line))
                stretches->items[stretches->count - 1].last = line;
            else
                array_push(stretches, {line, line});
        }
    }
    array_sort(stretches, by_cause);
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

static void append_findings(const struct verdict *verdict, struct buffer *out)
{
    uint32_t counts[STANDINGS] = {0}, accepted[STANDINGS] = {0};
    const char *separator = "";

    array_each(finding, &verdict->findings) {
        counts[finding->standing]++;
        accepted[finding->standing] += finding->is_accepted;
    }
    if (!counts[STANDING_NEW] && !counts[STANDING_NEWLY_REACHABLE]) {
        buffer_append_text(out, verdict->differences[DIFFERENCE_BEHAVIOR].list.count +
                                        verdict->differences[DIFFERENCE_SLOWDOWN].list.count
                                    ? "no new finding"
                                    : "nothing new");
        separator = ", ";
    }
    for (enum standing standing = 0; standing < STANDINGS; standing++) {
        if (!counts[standing])
            continue;
        buffer_printf(out, "%s%u %s finding%s", separator, counts[standing],
                      standing_name(standing), plural(counts[standing]));
        if (accepted[standing])
            buffer_printf(out, " (%u accepted)", accepted[standing]);
        separator = ", ";
    }
    for (enum difference_kind kind = 0; kind < DIFFERENCE_KINDS; kind++) {
        uint32_t count = verdict->differences[kind].list.count;

        if (count)
            buffer_printf(out, ", %u %s%s", count,
                          kind == DIFFERENCE_BEHAVIOR ? "difference" : "slowdown", plural(count));
        if (count && kind == DIFFERENCE_BEHAVIOR)
            buffer_append_text(out, " in behaviour");
    }
}

/* One that may be a draft's misuse or an old bug, and may as well be the change's. Or NULL. */
static const struct judged *doubtful_finding(const struct verdict *verdict)
{
    array_each(finding, &verdict->findings)
        if ((finding->is_from_draft || finding->was_hidden) && !finding->is_accepted &&
            finding->standing != STANDING_EXISTING)
            return finding;
    return NULL;
}

static bool is_reached_by_draft(const struct verdict *verdict)
{
    array_each(line, &verdict->lines)
        if (line->is_reached_by_draft)
            return true;
    return false;
}

static bool has_uncompiled_code(const struct verdict *verdict)
{
    array_each(line, &verdict->lines)
        if (line->state == LINE_NOT_COMPILED && !line->is_test)
            return true;
    return false;
}

void phrase_result(const struct verdict *verdict, struct buffer *out)
{
    if (verdict->result == RESULT_UNTOUCHED && has_uncompiled_code(verdict)) {
        buffer_append_text(out, "Not tested: the changed code is not compiled into any program");
    } else if (verdict->result == RESULT_UNTOUCHED) {
        buffer_append_text(out, "Passed: the change touches no code in the program");
    } else if (verdict->result == RESULT_NOT_REACHED) {
        buffer_append_text(out,
                           "Not tested: no changed line ran, which --require-reach does not allow");
    } else if (verdict->result == RESULT_PASS && doubtful_finding(verdict)) {
        buffer_append_text(out, "Unconfirmed: ");
        append_findings(verdict, out);
        buffer_append_text(
            out, doubtful_finding(verdict)->is_from_draft
                     ? "; what a draft finds fails the run only with --fail-on draft"
                     : "; what a mended crash hid fails the run only with --fail-on hidden");
    } else {
        buffer_append_text(out, verdict->result == RESULT_FAIL ? "Failed: "
                                : verdict_is_reached(verdict)  ? "Passed: "
                                                               : "Not tested: ");
        append_findings(verdict, out);
        if (verdict->result != RESULT_FAIL && !verdict_is_reached(verdict))
            buffer_append_text(out, is_reached_by_draft(verdict)
                                        ? ", but only a drafted harness ran the change"
                                        : ", but no changed line ran");
    }
}

static void append_tally(const struct verdict *verdict, bool of_deletions, struct buffer *out)
{
    uint32_t counts[LINE_STATES] = {0}, total = 0;

    array_each(line, &verdict->lines) {
        bool is_counted = line->is_deletion == of_deletions && !line->is_test;

        counts[line->state] += is_counted;
        total += is_counted && line->state != LINE_NO_CODE;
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

static void append_tests(const struct verdict *verdict, struct buffer *out)
{
    uint32_t reached = 0, total = 0;

    array_each(line, &verdict->lines) {
        total += line->is_test && !line->is_deletion && line->state != LINE_NO_CODE;
        reached += line->is_test && !line->is_deletion && line->state == LINE_REACHED;
    }
    if (total)
        buffer_printf(out, "%u of %u in tests and examples; ", reached, total);
}

void phrase_programs(const struct verdict *verdict, struct buffer *out)
{
    array_each(program, &verdict->programs) {
        buffer_append_text(out, program == verdict->programs.items ? "" : ", ");
        if (program->is_draft)
            buffer_printf(out, "the drafted harness %s/" DRAFT_SOURCE, verdict->folder);
        else
            buffer_append_text(out, program->name);
    }
}

bool phrase_blindness(const struct verdict *verdict, struct buffer *out)
{
    array_each(program, &verdict->programs) {
        if (program->has_asan || program->is_same)
            continue;
        buffer_printf(out, "%s has no address sanitizer, so most memory errors went unseen",
                      program->name);
        return true;
    }
    return false;
}

void phrase_reach(const struct verdict *verdict, struct buffer *out)
{
    append_tally(verdict, false, out);
    append_tally(verdict, true, out);
    append_tests(verdict, out);
    buffer_printf(out, "%u of %u changed block%s ran", verdict->blocks_reached, verdict->blocks,
                  plural(verdict->blocks));
}

void phrase_effort(const struct verdict *verdict, struct buffer *out)
{
    phrase_programs(verdict, out);
    buffer_printf(out, " against %.*s%s: %" PRIu64 " run%s in %.1f s",
                  strspn(verdict->base, "0123456789abcdef") >= 40 ? 12 : PATH_LIMIT, verdict->base,
                  verdict->has_base_build ? "" : ", which was not built", verdict->runs,
                  plural(verdict->runs), verdict->seconds);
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
    if (finding->is_from_draft)
        buffer_append_text(out, " (through a drafted harness)");
    if (finding->was_hidden)
        buffer_append_text(out, " (behind a crash that the change mends)");
    if (finding->is_accepted)
        buffer_append_text(out, " (accepted)");
}

static const char *difference_name(enum difference_kind kind)
{
    return kind == DIFFERENCE_BEHAVIOR ? "changed behaviour" : "slowdown";
}

void phrase_difference(const struct verdict *verdict, enum difference_kind kind,
                       const struct difference *difference, struct buffer *out)
{
    buffer_append_text(out, difference_name(kind));
    if (difference->file)
        buffer_printf(out, " in %s at %s:%u", difference->function, difference->file,
                      difference->line);
    if (difference->refused_seed)
        buffer_printf(out, ": the seed %s was accepted and is now refused",
                      difference->refused_seed);
    if (difference_is_from_draft(verdict, difference))
        buffer_append_text(out, " (through a drafted harness)");
    if (strings_have(verdict->accepted, difference->id))
        buffer_append_text(out, " (accepted)");
}

bool phrase_agreement(const struct verdict *verdict, struct buffer *out)
{
    const struct differences *behavior = &verdict->differences[DIFFERENCE_BEHAVIOR];

    if (behavior->list.count || !behavior->compared)
        return false;
    buffer_printf(out, "no difference in behaviour on %" PRIu64 " input%s%s", behavior->compared,
                  plural(behavior->compared), verdict->blocks ? " that ran the change" : "");
    return true;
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
    } else if (line->is_reached_by_draft) {
        buffer_append_text(out, "not compiled into any program of the project");
    } else {
        buffer_append_text(out, "not compiled into ");
        phrase_programs(verdict, out);
    }
    if (line->is_reached_by_draft && line->state != LINE_BLOCKED)
        buffer_append_text(out, "; the drafted harness ran it");
}
