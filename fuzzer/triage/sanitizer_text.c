#include "fuzzer/triage/sanitizer_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"
#include "common/base/text.h"

static bool holds(struct bytes line, const char *text)
{
    return memmem(line.data, line.size, text, strlen(text)) != NULL;
}

static bool opens_with(struct bytes line, const char *text)
{
    return line.size >= strlen(text) && memcmp(line.data, text, strlen(text)) == 0;
}

/* TSan's names have several words, as "data race". The place or a remark comes after them. */
static void copy_name(const char *summary, bool has_words, char *kind, size_t size)
{
    size_t length = strcspn(summary, " :");

    while (has_words && summary[length] == ' ' && islower((uint8_t)summary[length + 1])) {
        size_t word = strcspn(summary + length + 1, " ");

        if (strspn(summary + length + 1, "abcdefghijklmnopqrstuvwxyz-") != word ||
            text_starts_with(summary + length, " in "))
            break;
        length += 1 + word;
    }
    snprintf(kind, size, "%.*s", (int)length, summary);
    for (char *space; (space = strchr(kind, ' '));)
        *space = '-';
}

bool sanitizer_text_kind(struct bytes output, bool ubsan_recovers, char *kind, size_t size)
{
    bool found = false;

    for (struct bytes line; !found && text_next_line(&output, &line);) {
        found = opens_with(line, "SUMMARY: ") && holds(line, "Sanitizer: ") &&
                !(ubsan_recovers && holds(line, "UndefinedBehaviorSanitizer"));
        if (!found)
            continue;

        char *text = memory_copy(line.data, line.size);
        const char *name = strstr(text, "Sanitizer: ");

        copy_name(name ? strchr(name, ' ') + 1 : "", holds(line, "ThreadSanitizer"), kind, size);
        free(text);
    }
    return found;
}

bool sanitizer_text_exception(struct bytes output, char *type, size_t size)
{
    static const char opening[] = "terminate called after throwing an instance of '";

    for (struct bytes line; text_next_line(&output, &line);) {
        if (line.size > strlen(opening) && opens_with(line, opening)) {
            snprintf(type, size, "%.*s", (int)(line.size - strlen(opening) - 1),
                     (const char *)line.data + strlen(opening));
            return true;
        }
    }
    return false;
}

static struct bytes from_to(struct bytes first, struct bytes last)
{
    return (struct bytes){first.data, (size_t)(last.data + last.size - first.data)};
}

/* Empty unless the line holds both, in that order. */
static struct bytes between(struct bytes line, const char *opening, const char *closing)
{
    const uint8_t *first = memmem(line.data, line.size, opening, strlen(opening));
    const uint8_t *end = memmem(line.data, line.size, closing, strlen(closing));

    return first && end && first < end ? (struct bytes){first, (size_t)(end - first)}
                                       : text_bytes("");
}

bool sanitizer_text_next_leak(struct bytes *rest, bool is_direct, struct bytes *leak)
{
    for (struct bytes line; text_next_line(rest, &line);) {
        if (!opens_with(line, is_direct ? "Direct leak of " : "Indirect leak of "))
            continue;
        for (*leak = line; text_next_line(rest, &line) && line.size;)
            *leak = from_to(*leak, line);
        return true;
    }
    return false;
}

struct bytes sanitizer_text_error(struct bytes output)
{
    for (struct bytes rest = output, line; text_next_line(&rest, &line);)
        if (holds(line, "==ERROR: ") && holds(line, "Sanitizer"))
            return from_to(line, output);
    return (struct bytes){0};
}

uint64_t sanitizer_text_shape(struct bytes output)
{
    uint64_t shape = 0;

    for (struct bytes line; text_next_line(&output, &line);) {
        if (opens_with(line, "0x") && holds(line, "-byte region ["))
            line = between(line, " is located ", "[");
        else if (opens_with(line, "READ of size ") || opens_with(line, "WRITE of size "))
            line = between(line, "", " at ");
        else if (!opens_with(line, "Direct leak of "))
            continue;
        shape = hash_combine(shape, hash_bytes(line.data, line.size));
    }
    return shape;
}

struct bytes sanitizer_text_undefined(struct bytes output, uint32_t line_number)
{
    struct bytes report = {0};
    char place[16];

    snprintf(place, sizeof place, ":%u:", line_number);
    for (struct bytes rest = output, line; text_next_line(&rest, &line);) {
        if (!report.size && holds(line, " runtime error: ") && holds(line, place))
            report = line;
        if (report.size && opens_with(line, "SUMMARY: "))
            return from_to(report, line);
    }
    return output;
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
