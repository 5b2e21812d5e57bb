/* Reading the slots after a run. */
#ifndef GIMLET_RUNTIME_FEEDBACK_H
#define GIMLET_RUNTIME_FEEDBACK_H

#include "common/protocol.h"

void feedback_init(void);
void feedback_clear(void);

/* Adds up the hits on watched counters, then applies the order's weights. */
void feedback_count_watched(void);
bool feedback_hit_gate(void);
/* Whether the run had every feature that the order wants kept. */
bool feedback_has_keeps(void);
/* Whether the run had an unseen feature. Clears the slots, except around such features. */
bool feedback_sweep(enum plane plane);

#endif
