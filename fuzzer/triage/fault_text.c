/* A fault, as people read it. */
#include "fuzzer/triage/fault.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/text.h"
#include "fuzzer/triage/sanitizer_text.h"
#include "graph/cxx_names.h"

enum {
    FRAMES_SHOWN = 40
};

static void append_exception(const struct fault *fault, struct buffer *out)
{
    char type[1024];

    if (strcmp(fault->kind, "abort") != 0 ||
        !sanitizer_text_exception(buffer_bytes(&fault->output), type, sizeof type))
        return;

    char *name = cxx_name_shorten(type);

    buffer_printf(out, " (uncaught %s)", name);
    free(name);
}

void fault_headline(const struct fault *fault, struct buffer *out)
{
    buffer_append_text(out, fault->kind);
    append_exception(fault, out);
    if (fault->site == NONE)
        return;
    buffer_append_text(out, " in ");
    frame_describe(&fault->stack.items[fault->site], out);
}

static bool is_standard(const struct frame *frame)
{
    return frame->own == NONE && (strstr(frame->file, "/include/c++/") ||
                                  text_starts_with(path_base(frame->object), "libstdc++.") ||
                                  text_starts_with(frame->function, "std::") ||
                                  text_starts_with(frame->function, "__gnu_cxx::"));
}

/* Of a series of frames in the C++ library, only the one that the program called says much. */
static void append_stack(const frame_array *stack, struct buffer *out)
{
    uint32_t at = 0;

    for (uint32_t shown = 0; at < stack->count && shown < FRAMES_SHOWN; shown++, at++) {
        uint32_t end = at;

        while (end < stack->count && is_standard(&stack->items[end]))
            end++;
        if (end - at > 2) {
            buffer_printf(out, "    ... %u frames of the standard library\n", end - 1 - at);
            at = end - 1;
        }
        buffer_printf(out, "    #%u ", at);
        frame_describe(&stack->items[at], out);
        buffer_append_byte(out, '\n');
    }
    if (at < stack->count)
        buffer_append_text(out, "    ...\n");
}

/* A module's path stands in brackets, and stays whole. */
static void shorten_paths(struct buffer *text, const char *root)
{
    char *prefix = string_format("%s/", root);
    size_t length = strlen(prefix), kept = 0;

    for (size_t at = 0; at < text->size;) {
        if ((!kept || isspace(text->data[kept - 1])) && text->size - at > length &&
            memcmp(text->data + at, prefix, length) == 0)
            at += length;
        text->data[kept++] = text->data[at++];
    }
    text->size = kept;
    free(prefix);
}

void fault_report(const struct fault *fault, const char *root, struct buffer *out)
{
    struct buffer text = {0};

    fault_headline(fault, &text);
    buffer_append_text(&text, fault->stack.count ? "\n\nStack:\n" : "\n\nThe run left no stack.\n");
    append_stack(&fault->stack, &text);
    if (fault->cause.size)
        buffer_printf(&text, "\n%s", buffer_text(&fault->cause));
    if (fault->output.size) {
        buffer_append_text(&text, "\nThe program said:\n");
        buffer_append(&text, fault->output.data, fault->output.size);
    }
    if (root)
        shorten_paths(&text, root);
    text_append_printable(out, buffer_bytes(&text));
    buffer_free(&text);
}
