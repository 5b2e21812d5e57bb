/* The code that a trace ran through, for after the process has gone. */
#ifndef GIMLET_TRACER_PT_CODE_READER_H
#define GIMLET_TRACER_PT_CODE_READER_H

#include "tracer/process/image.h"
#include "tracer/process/tracee.h"

/* Set the first two fields, and zero the rest. */
struct code_reader {
    const struct image *image;
    struct tracee *template;       /* has the code that no file does, such as the vdso; or NULL */
    ARRAY(struct buffer) contents; /* by mapping, once it has been read */
};

/* From the address to the end of its mapping; empty if that is unknown. */
struct bytes code_reader_at(struct code_reader *reader, uint64_t address);
/* Also for when the image's mappings have changed: the reader can be used again. */
void code_reader_clear(struct code_reader *reader);

#endif
