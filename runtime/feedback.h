/* Reading the slots after a run. */
#ifndef GIMLET_RUNTIME_FEEDBACK_H
#define GIMLET_RUNTIME_FEEDBACK_H

#include "common/formats/protocol.h"

void feedback_init(void);
void feedback_clear(void);

/* Adds up the hits on watched counters, then applies the request's weights. */
void feedback_count_watched(void);
bool feedback_passes_filter(void);
/* Whether the run had every feature that the request wants kept. */
bool feedback_has_keeps(void);
/* Whether the run had an unseen feature. Clears the slots, except around such features. */
bool feedback_sweep(enum seen_map seen_map);

#endif
