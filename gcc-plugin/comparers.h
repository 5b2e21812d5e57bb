/* Recognises calls that compare or search bytes. */
#ifndef GIMLET_PLUGIN_COMPARERS_H
#define GIMLET_PLUGIN_COMPARERS_H

#include "gcc-plugin/gcc.h"

struct comparer {
    hook_kind kind;
    std::vector<tree> operands; /* as enum hook_kind lists them */
};

/* The name of the function that is called, without GCC's prefix for a builtin. */
const char *library_name(const gcall *call);

/* Goes by the arguments' types as well as the name: a program may have a strcmp of its own. */
bool recognise_comparer(const gcall *call, comparer &found);

#endif
