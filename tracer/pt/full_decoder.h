/* The thorough decoder of Intel PT: libipt's block decoder, which also shows the hidden edges. */
#ifndef GIMLET_TRACER_PT_FULL_DECODER_H
#define GIMLET_TRACER_PT_FULL_DECODER_H

#include "tracer/pt/decoding.h"

/* A call, jump or return that went somewhere the code does not show, at run-time addresses. */
struct hidden_edge {
    uint64_t from, to;
};

/* Set `reader`, and zero the rest. */
struct full_decoder {
    struct code_reader *reader;
    struct pt_image_section_cache *files;
    struct pt_image *code;
    ARRAY(struct hidden_edge) hidden_edges; /* out of the modules, in the last trace; each once */
    struct table edges_seen;
};

/* Replaces the image's `slots`. */
struct decoding full_decode(struct full_decoder *decoder, struct bytes trace, uint8_t *slots);
/* Also for when the image's mappings have changed: the decoder can be used again. */
void full_decoder_clear(struct full_decoder *decoder);

/* libipt's block decoder, set up for the reader's code; or NULL. The caller frees it. */
struct pt_block_decoder *full_decoder_open(struct full_decoder *decoder, struct bytes trace,
                                           bool ends_at_branches);

#endif
