/*
 * The spy: preloaded into every process of a project's tests, it records what the project's own
 * programs are given. common/formats/spy_log.h says what it writes.
 *
 * It runs before a sanitizer has started and inside signal handlers, so it allocates nothing, and
 * makes its own system calls.
 */
#ifndef GIMLET_SPY_SPY_H
#define GIMLET_SPY_SPY_H

#include <stdbool.h>
#include <stddef.h>

#include "common/formats/spy_log.h"

/* log.c */
/* Returns false if nobody asked for a record. */
bool log_start(char **environment);
/* Opens a file of the spy's folder. */
int log_open(const char *name, int flags);
/* Appends a record of `text` with its zero, unless that is NULL, and then `data`. */
void log_record(enum spy_record_kind kind, uint32_t watch, const char *text, const void *data,
                size_t size);
/* Whether this process meets these bytes for the first time. */
bool log_is_new(uint32_t watch, const void *data, size_t size);
/* Room for SPY_WHOLE_LIMIT bytes and one more, or NULL while another thread has it. */
uint8_t *scratch_take(void);
void scratch_return(void);

static inline size_t size_to_record(size_t size)
{
    return size > SPY_WHOLE_LIMIT ? SPY_START_SIZE : size;
}

/* symbols.c */
/* Sets a breakpoint on each watched function. Returns whether the process is the project's. */
bool symbols_watch(void);

/* x86_breakpoints.c */
/* Without a watch, the function's arguments are shown. `name` must stay valid. */
void breakpoint_add(uintptr_t address, const char *name, const struct spy_watch *watch,
                    uint32_t number);
void breakpoints_arm(void);

/* files.c */
/* Records standard input, and from now on the files that are opened. */
void files_watch(void);

#endif
