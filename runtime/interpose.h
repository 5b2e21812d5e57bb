/*
 * Puts stand-ins in the place of library functions, in this process and from now on.
 *
 * It rewrites each word of the instrumented modules' data that holds such a function's address.
 * That takes in the linker's table of imports, and also allocator pointers, however they were set.
 * A run that needs no check pays nothing, and ASan's versions of the functions stay in use.
 */
#ifndef GIMLET_RUNTIME_INTERPOSE_H
#define GIMLET_RUNTIME_INTERPOSE_H

#include <stddef.h>

struct stand_in {
    const char *name;
    void *replacement;
    void *real; /* set by interpose() */
};

void interpose(struct stand_in *table, size_t count);

#endif
