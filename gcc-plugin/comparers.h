/* Recognises calls that compare or search bytes. */
#ifndef GIMLET_PLUGIN_COMPARERS_H
#define GIMLET_PLUGIN_COMPARERS_H

#include "gcc-plugin/gcc.h"

struct comparer {
    hook_kind kind;
    std::vector<tree> operands; /* as enum hook_kind lists them */
};

/* Goes by the arguments' types as well as the name: a program may have a strcmp of its own. */
bool recognise_comparer(const gcall *call, comparer &found);

#endif
