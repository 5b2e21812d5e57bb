/* One run of a program, single-stepped, and the slots that it should therefore set. */
#ifndef GIMLET_TESTS_TRACING_TRUTH_H
#define GIMLET_TESTS_TRACING_TRUTH_H

#include "tests/tracing/stepper.h"
#include "tracer/process/forkserver.h"
#include "tracer/process/image.h"

struct truth {
    struct forkserver forkserver;
    ARRAY(struct step) path;
    uint8_t *slots; /* counts that stop at 255 */
    uint64_t conditions;
};

/* Also locates the image's modules. The program's output goes nowhere. */
int truth_record(struct truth *truth, struct image *image, char *const *argv, struct error *error);
void truth_free(struct truth *truth);

#endif
