/*
 * Instrumented libraries and the sanitizers call the runtime by name, so a program must export it.
 * The linker's --version-script and --exclude-libs can hide it, and only hide symbols in a program.
 */
#ifndef GIMLET_CLI_WRAPPER_EXPORTS_H
#define GIMLET_CLI_WRAPPER_EXPORTS_H

#include "common/base/memory.h"

/* Takes those two options out of GCC's arguments for linking a program. */
void exports_unhide(string_array *arguments);

#endif
