/* Following the dynamic loader, so that libraries which a run opens are covered too. */
#ifndef GIMLET_TRACER_PROCESS_LOADER_H
#define GIMLET_TRACER_PROCESS_LOADER_H

#include "tracer/process/image.h"
#include "tracer/process/tracee.h"

/* The empty function that the loader calls for debuggers after each change; 0 if there is none. */
uint64_t loader_find_signal(const struct image *image, uint64_t loader_base);
/* Tells the fuzzer where the modules are, and which other files have code in the program. */
void loader_report(const struct image *image, struct results *results);

#endif
