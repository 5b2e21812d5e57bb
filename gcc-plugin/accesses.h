/* Recognises the uses of memory that an input could push past the end of their object. */
#ifndef GIMLET_PLUGIN_ACCESSES_H
#define GIMLET_PLUGIN_ACCESSES_H

#include "gcc-plugin/gcc.h"

struct memory_access {
    hook_kind kind;
    std::vector<tree> operands; /* as enum hook_kind lists them */
    uint64_t size;              /* the hook's constant */
};

/* Finds none without ASan: only that knows where objects end, and beside it the hooks cost little.
 */
std::vector<memory_access> find_accesses(gimple *statement);

#endif
