/* Fills fresh memory as the request says, and traces what the program then does. */
#ifndef GIMLET_RUNTIME_FILL_H
#define GIMLET_RUNTIME_FILL_H

#include <stddef.h>

#include "runtime/channel.h"
#include "runtime/hooks.h"

static inline bool fill_is_on(void)
{
    return channel.requests->checks.fill.is_on;
}

/* Fills what malloc() or its kin returned, but for the first `kept` bytes. Returns `memory`. */
void *fill_allocation(void *memory, size_t kept);
void fill_trace_output(const void *data, size_t size);

/* These serve hooks. */

/* Counts a local variable as a block, and returns the word for it. */
uint64_t fill_local(const char *description);
void fill_memory(uintptr_t start, size_t size, uint64_t word);
/* Returns whether the run is to end here, by fill_end_run(). */
bool fill_trace(uint32_t event);
_Noreturn void fill_end_run(void);

#endif
