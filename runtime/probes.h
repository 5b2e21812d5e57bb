/* What the armed hooks of learning and checking builds do. */
#ifndef GIMLET_RUNTIME_PROBES_H
#define GIMLET_RUNTIME_PROBES_H

#include "common/formats/protocol.h"

void probe_fire(const struct arm *arm, uint64_t first, uint64_t second, uint64_t third);

/* Empties the reports and the log. */
void probes_begin_request(void);

#endif
