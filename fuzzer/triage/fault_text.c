/* A fault, as people read it. */
#include "fuzzer/triage/fault.h"

#include "common/base/text.h"

enum {
    FRAMES_SHOWN = 40
};

void fault_headline(const struct fault *fault, struct buffer *out)
{
    buffer_append_text(out, fault->kind);
    if (fault->site == NONE)
        return;
    buffer_append_text(out, " in ");
    frame_describe(&fault->stack.items[fault->site], out);
}

void fault_report(const struct fault *fault, struct buffer *out)
{
    struct buffer text = {0};

    fault_headline(fault, &text);
    buffer_append_text(&text, fault->stack.count ? "\n\nStack:\n" : "\n\nThe run left no stack.\n");
    for (uint32_t i = 0; i < MIN(fault->stack.count, FRAMES_SHOWN); i++) {
        buffer_printf(&text, "    #%u ", i);
        frame_describe(&fault->stack.items[i], &text);
        buffer_append_byte(&text, '\n');
    }
    if (fault->stack.count > FRAMES_SHOWN)
        buffer_append_text(&text, "    ...\n");
    if (fault->cause.size)
        buffer_printf(&text, "\n%s", buffer_text(&fault->cause));
    if (fault->output.size) {
        buffer_append_text(&text, "\nThe program said:\n");
        buffer_append(&text, fault->output.data, fault->output.size);
    }
    text_append_printable(out, buffer_bytes(&text));
    buffer_free(&text);
}
