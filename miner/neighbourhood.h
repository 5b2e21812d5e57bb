/* The functions around a change: those that it touches, and their direct callers and callees. */
#ifndef GIMLET_MINER_NEIGHBOURHOOD_H
#define GIMLET_MINER_NEIGHBOURHOOD_H

#include "graph/program.h"
#include "patchmap/change.h"

/* Sets `silenced`, for each observed block of the program, to whether it lies anywhere else. */
int neighbourhood_silence_others(const struct change *change, const struct program *program,
                                 bool *silenced, struct error *error);

#endif
