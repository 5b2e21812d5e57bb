#include "ci/write.h"

#include <stdlib.h>

#include "ci/phrases.h"
#include "common/base/text.h"

enum {
    STRETCHES_SHOWN = 20,
    CODE_SHOWN = 100, /* bytes */
};

/* Ends the line that is in `line`. A name with a newline in it must not pass for two lines. */
static void emit(struct buffer *out, struct buffer *line)
{
    for (size_t i = 0; i < line->size; i++)
        line->data[i] = line->data[i] == '\n' ? ' ' : line->data[i];
    text_append_printable(out, buffer_bytes(line));
    buffer_append_byte(out, '\n');
    buffer_clear(line);
}

static void write_findings(const struct verdict *verdict, struct buffer *line, struct buffer *out)
{
    array_each(finding, &verdict->findings) {
        buffer_printf(line, "%s: ", standing_name(finding->standing));
        phrase_finding(finding, line);
        emit(out, line);
        if (judged_chief(finding)->cause) {
            buffer_printf(line, "    %s", judged_chief(finding)->cause);
            emit(out, line);
        }
        buffer_append_text(line, "    input: ");
        phrase_input(verdict, finding, line);
        emit(out, line);
    }
    if (verdict->findings.count)
        emit(out, line);
}

static void write_differences(const struct verdict *verdict, struct buffer *line,
                              struct buffer *out)
{
    differences_each(difference, kind, verdict) {
        const char *const parts[][2] = {{"base", difference->base},
                                        {"head", difference->head},
                                        {"input", difference->input},
                                        {"id", difference->id}};

        phrase_difference(verdict, kind, difference, line);
        emit(out, line);
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            buffer_printf(line, "    %s: %s", parts[i][0], parts[i][1]);
            emit(out, line);
        }
        emit(out, line);
    }
}

static void write_stretches(const struct verdict *verdict, struct buffer *line, struct buffer *out)
{
    stretch_array stretches = {0};

    stretches_unreached(verdict, &stretches);
    for (uint32_t i = 0; i < MIN(stretches.count, STRETCHES_SHOWN); i++) {
        struct stretch stretch = stretches.items[i];

        phrase_stretch(stretch, line);
        /* A blocker is named once, after all that it blocks. */
        if (stretch.first->obstacle != NONE && i + 1 < MIN(stretches.count, STRETCHES_SHOWN) &&
            stretches.items[i + 1].first->obstacle == stretch.first->obstacle) {
            buffer_append_text(line, ", ");
            continue;
        }
        buffer_append_text(line, ": ");
        phrase_cause(verdict, stretch, line);
        emit(out, line);
        if (stretch.first->obstacle == NONE)
            continue;

        const struct obstacle *obstacle = &verdict->obstacles.items[stretch.first->obstacle];

        buffer_printf(line, "%8u | %.*s", obstacle->line, CODE_SHOWN, obstacle->code);
        emit(out, line);
    }
    if (stretches.count > STRETCHES_SHOWN)
        buffer_printf(out, "and %u more places that did not run; ci.json has them all\n",
                      stretches.count - STRETCHES_SHOWN);
    if (stretches.count)
        emit(out, line);
    array_free(&stretches);
}

void verdict_write_text(const struct verdict *verdict, struct buffer *out)
{
    struct buffer line = {0};

    write_findings(verdict, &line, out);
    write_differences(verdict, &line, out);
    write_stretches(verdict, &line, out);
    if (phrase_agreement(verdict, &line))
        emit(out, &line);
    if (phrase_blindness(verdict, &line))
        emit(out, &line);
    if (verdict->runs) {
        phrase_reach(verdict, &line);
        emit(out, &line);
        phrase_effort(verdict, &line);
        emit(out, &line);
    }
    phrase_result(verdict, &line);
    buffer_printf(&line, ". The reports are in %s.", verdict->folder);
    emit(out, &line);
    buffer_free(&line);
}
