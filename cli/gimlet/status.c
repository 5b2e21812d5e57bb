#include "cli/gimlet/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/say.h"

/* There is one screen, so there is one display. */
static struct {
    unsigned lines; /* of the live display that are on the screen */
    double next_line;
    uint32_t stall_edges; /* of the last stall that a line told of */
} screen;

bool status_is_live(void)
{
    const char *terminal = getenv("TERM");

    return isatty(STDERR_FILENO) && terminal && strcmp(terminal, "dumb") != 0;
}

static void erase(void)
{
    if (screen.lines)
        fprintf(stderr, "\033[%uF\033[J", screen.lines);
    screen.lines = 0;
}

static void append_count(struct buffer *out, double count)
{
    const char *unit = count >= 1e9 ? "G" : count >= 1e6 ? "M" : count >= 1e4 ? "k" : "";

    count /= count >= 1e9 ? 1e9 : count >= 1e6 ? 1e6 : count >= 1e4 ? 1e3 : 1;
    buffer_printf(out, "%.*f%s", *unit != '\0', count, unit);
}

static void append_time(struct buffer *out, double seconds)
{
    uint64_t whole = (uint64_t)seconds;

    if (whole < 100)
        buffer_printf(out, "%.1f s", seconds);
    else
        buffer_printf(out, "%" PRIu64 ":%02" PRIu64 ":%02" PRIu64, whole / 3600, whole / 60 % 60,
                      whole % 60);
}

static void append_runs(struct buffer *out, const struct stats *stats)
{
    append_count(out, (double)stats->execs);
    buffer_append_text(out, " runs (");
    append_count(out, (double)(stats->execs - stats->earlier_execs) /
                          MAX(stats->seconds - stats->earlier_seconds, 1e-3));
    buffer_append_text(out, "/s)");
}

static void append_line(struct buffer *out, const struct stats *stats)
{
    append_time(out, stats->seconds);
    buffer_append_text(out, ", ");
    append_runs(out, stats);
    buffer_printf(out, ", %u of %u edges, %u inputs", stats->edges_covered, stats->edges_total,
                  stats->corpus_size);
    if (stats->patch.blocks)
        buffer_printf(out, ", %u of %u changed blocks reached", stats->patch.reached,
                      stats->patch.blocks);
    if (stats->incomplete_runs)
        buffer_printf(out, ", %llu incomplete traces", (unsigned long long)stats->incomplete_runs);
    buffer_printf(out, ", %u finding%s", stats->findings, stats->findings == 1 ? "" : "s");
}

static void append_panel(struct buffer *out, const struct stats *stats)
{
    buffer_append_text(out, "  time      ");
    append_time(out, stats->seconds);
    buffer_append_text(out, ", ");
    append_runs(out, stats);
    buffer_printf(out, "\n  edges     %u of %u, the last new one ", stats->edges_covered,
                  stats->edges_total);
    append_time(out, stats->seconds - stats->last_edge_seconds);
    buffer_printf(out, " ago\n  corpus    %u inputs\n", stats->corpus_size);
    if (stats->patch.blocks) {
        buffer_printf(out, "  patch     %u of %u changed blocks reached, ", stats->patch.reached,
                      stats->patch.blocks);
        append_count(out, (double)stats->patch_hits);
        buffer_append_text(out, " hits");
        if (stats->patch.distance != NONE)
            buffer_printf(out, ", the next at distance %u", stats->patch.distance);
        buffer_append_byte(out, '\n');
    }
    if (stats->invariants.invariants)
        buffer_printf(out, "  states    %u, from %u of %u invariants; %u retired\n",
                      stats->invariants.states, stats->invariants.violated,
                      stats->invariants.invariants, stats->invariants.retired);
    buffer_printf(out, "  findings  %u\n", stats->findings);
    for (uint32_t i = 0; i < stats->stall.count; i++)
        buffer_printf(out, "  %-10s%s\n", i ? "" : "blocked", stats->stall.blockers[i]);
}

void status_redraw(const struct buffer *panel)
{
    say_before(erase);
    erase();
    /* With wrapping off, a narrow terminal cannot change the number of lines. */
    fprintf(stderr, "\033[?7l%s\033[?7h", buffer_text(panel));
    for (size_t i = 0; i < panel->size; i++)
        screen.lines += panel->data[i] == '\n';
}

static void say_stall(const struct stall *stall)
{
    struct buffer text = {0};

    for (uint32_t i = 0; i < stall->count; i++)
        buffer_printf(&text, "\n%s", stall->blockers[i]);
    say("stalled; gimlet report has more on these blockers:%s", buffer_text(&text));
    screen.stall_edges = stall->edges;
    buffer_free(&text);
}

void status_show(const struct stats *stats)
{
    double elapsed = stats->seconds - stats->earlier_seconds;
    struct buffer text = {0};

    if (status_is_live()) {
        append_panel(&text, stats);
        status_redraw(&text);
    } else if (stats->stall.count && stats->stall.edges != screen.stall_edges) {
        say_stall(&stats->stall);
    } else if (elapsed >= MAX(screen.next_line, 1)) {
        append_line(&text, stats);
        say("%s", buffer_text(&text));
        screen.next_line = elapsed + MIN(elapsed, 60);
    }
    buffer_free(&text);
}

void status_state(const struct stats *stats)
{
    struct buffer text = {0};

    append_line(&text, stats);
    say("%s", buffer_text(&text));
    buffer_free(&text);
}

void status_announce(const struct finding *finding, bool is_new, const char *folder)
{
    struct buffer headline = {0};
    char *id = finding_id(finding->fault);

    fault_headline(finding->fault, &headline);
    say("%s %s%s\n%s/findings/%s/report.txt",
        is_new ? "found" : "still there:", buffer_text(&headline),
        finding->reproduced ? "" : " (not reproduced)", folder, id);
    free(id);
    buffer_free(&headline);
}

void status_end(void)
{
    erase();
    screen.next_line = 0;
}

void status_summarize(const struct stats *stats, const char *folder)
{
    struct buffer text = {0};

    append_line(&text, stats);
    say("done: %s\nResults are in %s.", buffer_text(&text), folder);
    status_end();
    buffer_free(&text);
}
