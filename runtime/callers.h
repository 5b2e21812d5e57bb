/* The program's own functions on the stack, by the table of symbols that the fuzzer sends. */
#ifndef GIMLET_RUNTIME_CALLERS_H
#define GIMLET_RUNTIME_CALLERS_H

#include "common/formats/protocol.h"

bool callers_include(const void *return_address);
/* Lists up to `limit` of them, innermost first, and returns how many. */
uint32_t callers_list(struct own_frame *frames, uint32_t limit);
void callers_record(struct own_stack *stack);

#endif
