/* Both decoders of Intel PT, against a stepped run. Each prints what it finds. */
#ifndef GIMLET_TESTS_TRACING_DECODERS_H
#define GIMLET_TESTS_TRACING_DECODERS_H

#include "tests/tracing/truth.h"

/* Encodes the run in many ways, and damages some. Returns how many came out wrong. */
unsigned decoders_check(struct truth *truth, const struct image *image);
/* Prints the trace's size, and the MB/s of the walk and of libipt's block decoder. */
void decoders_time(struct truth *truth, const struct image *image);

#endif
