#include "fuzzer/triage/sanitizer_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/text.h"

bool sanitizer_text_kind(struct bytes output, char *kind, size_t size)
{
    bool found = false;

    for (struct bytes line; !found && text_next_line(&output, &line);) {
        char *text = memory_copy(line.data, line.size);
        const char *name = strstr(text, "Sanitizer: ");

        found = name && text_starts_with(text, "SUMMARY: ");
        if (found) {
            name = strchr(name, ' ') + 1;
            snprintf(kind, size, "%.*s", (int)strcspn(name, " "), name);
        }
        free(text);
    }
    return found;
}

/* Resolves a line such as "    #3 0x55d0c8  (/usr/bin/x+0x10c8)". Returns its number, or -1. */
static long parse_frame(struct symbolizer *symbolizer, struct bytes line, frame_array *frames)
{
    line = text_trim(line);

    char *text = memory_copy(line.data, line.size), *rest = text;
    long number = *text == '#' ? strtol(text + 1, &rest, 10) : -1;
    char *object = text_starts_with(rest, " 0x") ? strchr(rest, '(') : NULL, *offset = NULL;

    for (char *at = object; at && (at = strstr(at, "+0x")); at++)
        offset = at;
    if (offset) {
        *offset = '\0';
        symbolizer_resolve(symbolizer, object + 1, strtoull(offset + 1, NULL, 16), frames);
    }
    free(text);
    return offset ? number : -1;
}

void sanitizer_text_stack(struct symbolizer *symbolizer, struct bytes output, frame_array *frames)
{
    uint32_t before = frames->count;

    for (struct bytes line; text_next_line(&output, &line);)
        if (parse_frame(symbolizer, line, frames) < 0 && frames->count > before &&
            !memchr(line.data, '#', line.size))
            return;
}

void sanitizer_text_symbolize(struct symbolizer *symbolizer, struct bytes output,
                              struct buffer *out)
{
    frame_array frames = {0};
    unsigned shown = 0;

    for (struct bytes line; text_next_line(&output, &line); frames.count = 0) {
        long number = parse_frame(symbolizer, line, &frames);

        if (number <= 0)
            shown = 0;
        if (number < 0) {
            buffer_append(out, line.data, line.size);
            buffer_append_byte(out, '\n');
        }
        array_each(frame, &frames) {
            buffer_printf(out, "    #%u ", shown++);
            frame_describe(frame, out);
            buffer_append_byte(out, '\n');
        }
    }
    array_free(&frames);
}
