/*
 * The part of protocol.h by which two versions of a program are compared. A server that records
 * writes down, for each run, what the program gave back and what that cost.
 */
#ifndef GIMLET_COMMON_FORMATS_RECORDING_PROTOCOL_H
#define GIMLET_COMMON_FORMATS_RECORDING_PROTOCOL_H

#include <stdbool.h>

#include "common/formats/crossing.h"

enum {
    SHAPE_LIMIT = 1 << 18,
    /* Longer values are cut, and later ones dropped. */
    LOGGED_VALUE_LIMIT = 1 << 18,
    VALUE_LOG_LIMIT = 1 << 21,
};

/* The labels that no shape has. */
enum fixed_label {
    LABEL_STATUS,
    LABEL_OUTPUT,
    LABEL_ERRORS,
    LABEL_FILE_NAME,
    LABEL_FILE,
    FIXED_LABELS,
};

enum logged_type {
    LOGGED_SIGNED, /* these four have eight bytes */
    LOGGED_UNSIGNED,
    LOGGED_FLOAT,
    LOGGED_DOUBLE,
    LOGGED_NULL, /* and these two none */
    LOGGED_POINTER,
    LOGGED_BYTES,
    LOGGED_TYPES,
};

/* Its bytes follow it in the log. */
struct logged_value {
    uint32_t label, type, size;
} __attribute__((packed));

struct recording_requests {
    bool logs_values;
    bool counts_work;
    /* Leave other rubbish on the stack, and move the heap, so that what depends on them varies. */
    bool disturbs;
    struct shape shapes[SHAPE_LIMIT]; /* the id of an ARM_CROSSING site is that of its root */
};

struct recording_results {
    uint64_t allocated;   /* bytes; only a sanitizer's allocator tells */
    uint64_t time;        /* of the processor */
    uint64_t stack_floor; /* the lowest stack pointer at any ARM_TALLY site */
    uint32_t log_size;
    uint8_t log[VALUE_LOG_LIMIT];
};

/* Whether a word lies where Linux and the sanitizers put heaps, stacks and libraries. */
#define LOOKS_LIKE_ADDRESS(word) ((word) >> 44 >= 5 && (word) >> 44 <= 7)

#endif
