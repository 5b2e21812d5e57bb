/* Reading what a sanitizer printed, which Gimlet asks for without symbols. */
#ifndef GIMLET_FUZZER_TRIAGE_SANITIZER_TEXT_H
#define GIMLET_FUZZER_TRIAGE_SANITIZER_TEXT_H

#include "fuzzer/triage/symbolizer.h"

/* Copies the name of the fault that ended the run. Returns false if no summary line gives one. */
bool sanitizer_text_kind(struct bytes output, bool ubsan_recovers, char *kind, size_t size);
/* Copies the type of an uncaught exception, as libstdc++ names it. */
bool sanitizer_text_exception(struct bytes output, char *type, size_t size);
/* Takes the next direct or indirect leak off `rest`: its heading and its stack. */
bool sanitizer_text_next_leak(struct bytes *rest, bool is_direct, struct bytes *leak);
/* UBSan's report for a line of that number, or else the whole output. */
struct bytes sanitizer_text_undefined(struct bytes output, uint32_t line_number);
/* Appends the first stack in the output. */
void sanitizer_text_stack(struct symbolizer *symbolizer, struct bytes output, frame_array *frames);
/* Appends the output with functions and lines in place of addresses. */
void sanitizer_text_symbolize(struct symbolizer *symbolizer, struct bytes output,
                              struct buffer *out);
/* From the start of the first fatal report on, or nothing. */
struct bytes sanitizer_text_error(struct bytes output);
/* A hash of the sizes and offsets in ASan's report, which do not depend on the build. 0 if none. */
uint64_t sanitizer_text_shape(struct bytes output);

#endif
