/* Coverage of a run from Intel PT: its capture, and the choice between the two decoders. */
#ifndef GIMLET_TRACER_PT_PT_COVERAGE_H
#define GIMLET_TRACER_PT_PT_COVERAGE_H

#include "tracer/pt/capture.h"
#include "tracer/pt/full_decoder.h"
#include "tracer/pt/walk.h"

/* Its parts point at each other, so it must not move. */
struct pt_coverage {
    struct capture capture; /* the caller begins, drains and ends it for each run */
    struct code_reader reader;
    struct flow_graph graph;
    struct full_decoder full;
    uint64_t code_digest;
};

/* Errors give the reason that there is no PT, to follow a colon. */
int pt_coverage_init(struct pt_coverage *coverage, const struct image *image,
                     struct tracee *template, struct error *error);
void pt_coverage_free(struct pt_coverage *coverage);

/* Both decode the last capture into slots that are clear, and return whether it was whole. */
bool pt_coverage_read(struct pt_coverage *coverage, uint8_t *slots);
/* Also fills `full.hidden_edges`. */
bool pt_coverage_read_fully(struct pt_coverage *coverage, uint8_t *slots);

/* Traces a child that does something known, and checks what both decoders make of it. */
int pt_self_test(struct error *error);

#endif
