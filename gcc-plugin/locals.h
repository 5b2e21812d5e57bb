/*
 * Hooks on the local variables that a function may read before it writes them, through which the
 * check for uninitialised reads fills them. Unarmed, they change no value.
 */
#ifndef GIMLET_PLUGIN_LOCALS_H
#define GIMLET_PLUGIN_LOCALS_H

#include "gcc-plugin/gcc.h"

void locals_register(const plugin_name_args &plugin);

#endif
