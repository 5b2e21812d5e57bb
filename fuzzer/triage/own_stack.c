#include "fuzzer/triage/own_stack.h"

#include <stdlib.h>

#include "fuzzer/exec/checking.h"

enum {
    FRAMES_SHOWN = 12
};

void own_stack_resolve(struct examiner *examiner, const struct executor *executor,
                       const struct own_stack *stack, frame_array *frames)
{
    own_address_array addresses = {0};

    frames->count = 0;
    executor_own_stack(executor, stack, &addresses);
    array_each(at, &addresses)
        symbolizer_resolve(examiner_symbolizer(examiner), at->path, at->address, frames);
    array_free(&addresses);
}

void own_stack_describe(const frame_array *frames, struct buffer *out)
{
    for (uint32_t i = 0; i < MIN(frames->count, FRAMES_SHOWN); i++) {
        buffer_printf(out, "    #%u ", i);
        frame_describe(&frames->items[i], out);
        buffer_append_byte(out, '\n');
    }
    if (frames->count > FRAMES_SHOWN)
        buffer_append_text(out, "    ...\n");
}
