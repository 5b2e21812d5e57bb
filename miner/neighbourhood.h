/* The functions around a change: those that it touches, and their direct callers and callees. */
#ifndef GIMLET_MINER_NEIGHBOURHOOD_H
#define GIMLET_MINER_NEIGHBOURHOOD_H

#include "fuzzer/exec/probing.h"
#include "patchmap/diff/change.h"

/* Silences the observed blocks of the program that lie anywhere else. */
int neighbourhood_silence_others(const struct change *change, const struct program *program,
                                 struct executor *executor, struct error *error);

#endif
