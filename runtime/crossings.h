/* Logs the values that cross into the harness, by the shapes of common/formats/crossing.h. */
#ifndef GIMLET_RUNTIME_CROSSINGS_H
#define GIMLET_RUNTIME_CROSSINGS_H

#include <stdint.h>

/* Empties the log. */
void crossings_begin_run(void);
void crossing_fire(uint32_t root, uint64_t first, uint64_t second);

#endif
