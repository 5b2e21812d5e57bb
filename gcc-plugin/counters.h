/*
 * Edge counters. Each way out of a branch gets one. Blocks where paths join get none: their count
 * follows from their predecessors', and code there would break tail calls.
 */
#ifndef GIMLET_PLUGIN_COUNTERS_H
#define GIMLET_PLUGIN_COUNTERS_H

#include "gcc-plugin/subject.h"

/* Splits edges until every way out of a branch leads to a block with no other way in. */
void give_branches_own_blocks(function *fn);
/* Numbers the counters in the subject's map. */
void plan_counters(subject &subject);
void insert_counters(subject &subject);

#endif
