/*
 * Error-path truncation. Counters have no request, so the first error branch that a run enters
 * saves a copy of them, and the end of the run puts it back. A run that fails keeps all that it
 * counted.
 */
#ifndef GIMLET_RUNTIME_TRUNCATION_H
#define GIMLET_RUNTIME_TRUNCATION_H

#include <stdint.h>

void truncation_begin_run(void);
/* For ARM_ERROR, after the counter has counted. */
void truncation_enter(uint32_t slot);
void truncation_end_run(void);

#endif
