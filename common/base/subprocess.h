/* Running another program to its end. */
#ifndef GIMLET_COMMON_BASE_SUBPROCESS_H
#define GIMLET_COMMON_BASE_SUBPROCESS_H

#include <stdbool.h>

#include "common/base/buffer.h"

struct subprocess {
    char *const *argv;        /* ends in NULL; the first is looked up as the shell would */
    char *const *environment; /* NULL for this process's */
    const char *directory;    /* NULL for here */
    int output;               /* takes standard output */
    bool merges_errors;       /* standard error goes there too */
    /*
     * Optional, and called often; returning false ends the program. With it, the program gets a
     * process group of its own, and all of that is ended.
     */
    bool (*keep_waiting)(void *context);
    void *context;
};

/* Standard input is empty. Both return the wait status, or -1 with errno set if it cannot start. */
int subprocess_run(const struct subprocess *subprocess);
/* Ignores the field `output`, and appends to the buffer instead. */
int subprocess_capture(struct subprocess subprocess, struct buffer *output);

#endif
