/*
 * Has the server's allocator map the memory that runs need. A reused process would otherwise map it
 * anew in every run, and each such run costs a search for the pages that it has written.
 */
#ifndef GIMLET_RUNTIME_HEAP_ROOM_H
#define GIMLET_RUNTIME_HEAP_ROOM_H

#include <stdbool.h>

/* From now on, children note how many blocks of each size they take from ASan. */
void heap_room_start(void);
/* Returns whether a run has needed more room, which only children forked from now on have. */
bool heap_room_grow(void);

#endif
