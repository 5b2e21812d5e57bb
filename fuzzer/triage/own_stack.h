/* The stacks that a check leaves, as functions and lines. */
#ifndef GIMLET_FUZZER_TRIAGE_OWN_STACK_H
#define GIMLET_FUZZER_TRIAGE_OWN_STACK_H

#include "fuzzer/triage/fault.h"

/* Replaces the content of `frames`. */
void own_stack_resolve(struct examiner *examiner, const struct executor *executor,
                       const struct own_stack *stack, frame_array *frames);
/* Appends a numbered line for each frame. */
void own_stack_describe(const frame_array *frames, struct buffer *out);

#endif
