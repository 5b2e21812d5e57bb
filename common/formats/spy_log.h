/*
 * What the spy, a library that is preloaded into a project's tests, is asked and what it writes.
 *
 * SPY_VARIABLE names a folder. SPY_WATCHES in it is an array of struct spy_watch, and without that
 * file the spy shows the arguments of every function instead. Each process appends records to
 * SPY_LOG, each in one write. Neither file outlives the run that made it.
 */
#ifndef GIMLET_COMMON_FORMATS_SPY_LOG_H
#define GIMLET_COMMON_FORMATS_SPY_LOG_H

#include <stdint.h>

#define SPY_VARIABLE "GIMLET_SPY"
#define SPY_LIBRARY "lib/gimlet/libgimlet-spy.so"
#define SPY_WATCHES "watches"
#define SPY_LOG "log"

enum {
    SPY_ARGUMENTS = 6, /* those that travel in registers */
    SPY_NAME_SIZE = 248,
    SPY_VIEW_SIZE = 192,
    SPY_WATCH_LIMIT = 256,
    SPY_WHOLE_LIMIT = 128 << 10, /* of a longer buffer or file, only the start is recorded */
    SPY_START_SIZE = 16 << 10,
    SPY_LOG_LIMIT = 256 << 20,
    SPY_HANG_SECONDS = 10, /* a process of the project's that lasts longer is killed */
};

/* How a function is told where its buffer ends. */
enum spy_extent {
    EXTENT_NONE,   /* it takes no buffer, and only shows that a process is the project's */
    EXTENT_LENGTH, /* by argument `bound`; if that is negative, as EXTENT_STRING */
    EXTENT_END,    /* by the pointer in argument `bound` */
    EXTENT_STRING, /* by a zero byte */
    EXTENT_SPAN,   /* the argument points to a pointer and a length, as to a std::string */
};

struct spy_watch {
    char function[SPY_NAME_SIZE];
    uint8_t pointer, extent, bound;
};

enum spy_record_kind {
    SPY_PROCESS, /* the executable, the current folder and the arguments, each ending in a zero */
    SPY_READ,    /* a path as the process gave it, a zero, and the file's content */
    SPY_WRITE,   /* a path, and a zero */
    SPY_INPUT,   /* what was waiting on standard input */
    SPY_BUFFER,  /* what watch number `watch` was handed */
    SPY_CALL,    /* a struct spy_call */
    SPY_SETTING, /* NAME=VALUE of a variable that the process asked for, and a zero */
};

struct spy_record {
    uint32_t kind, process, watch;
    uint32_t size; /* of what follows */
};

/* The first bytes at an address, with zeros for those that cannot be read. */
struct spy_view {
    uint8_t bytes[SPY_VIEW_SIZE];
};

struct spy_call {
    char function[SPY_NAME_SIZE];
    uint64_t arguments[SPY_ARGUMENTS];
    struct spy_view direct[SPY_ARGUMENTS];   /* at each argument */
    struct spy_view indirect[SPY_ARGUMENTS]; /* at the pointer that `direct` starts with */
};

#endif
