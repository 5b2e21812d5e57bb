/* Reading what a sanitizer printed, which Gimlet asks for without symbols. */
#ifndef GIMLET_FUZZER_TRIAGE_SANITIZER_TEXT_H
#define GIMLET_FUZZER_TRIAGE_SANITIZER_TEXT_H

#include "fuzzer/triage/symbolizer.h"

/* Copies the fault's name from the summary line. Returns false if there is none. */
bool sanitizer_text_kind(struct bytes output, char *kind, size_t size);
/* Appends the first stack in the output. */
void sanitizer_text_stack(struct symbolizer *symbolizer, struct bytes output, frame_array *frames);
/* Appends the output with functions and lines in place of addresses. */
void sanitizer_text_symbolize(struct symbolizer *symbolizer, struct bytes output,
                              struct buffer *out);

#endif
