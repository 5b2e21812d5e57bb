/* From addresses in a program's files to functions and lines, with libdw. Answers are cached. */
#ifndef GIMLET_FUZZER_TRIAGE_SYMBOLIZER_H
#define GIMLET_FUZZER_TRIAGE_SYMBOLIZER_H

#include "graph/program.h"

/* The strings last as long as the symbolizer, and are empty if unknown. */
struct frame {
    const char *function, *file, *object;
    uint32_t line;
    uint64_t address;
    uint32_t own;    /* the function in the map, or NONE if it is not the program's own code */
    bool in_program; /* its object is an instrumented module */
};

typedef ARRAY(struct frame) frame_array;

struct symbolizer *symbolizer_create(const struct program *program);
void symbolizer_free(struct symbolizer *symbolizer);

/* Appends a frame for each function that is inlined at the address, innermost first. */
void symbolizer_resolve(struct symbolizer *symbolizer, const char *object, uint64_t address,
                        frame_array *frames);

/* As "parse_string cJSON.c:88", or with the object and address where there is no line. */
void frame_describe(const struct frame *frame, struct buffer *out);

#endif
