/* Which loaded executable or shared library an address lies in. */
#ifndef GIMLET_RUNTIME_OBJECTS_H
#define GIMLET_RUNTIME_OBJECTS_H

#include <stdbool.h>
#include <stdint.h>

struct object {
    const char *name; /* as the loader has it */
    bool is_program;
    uintptr_t base; /* what the loader added to its addresses */
    /* Of the segment that holds the address: */
    uintptr_t start, end;
    int protection;
};

/* Allocates nothing, so a crash handler may call it. */
bool object_find(uintptr_t address, struct object *object);

#endif
