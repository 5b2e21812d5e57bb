/* Whether this plugin may run in the GCC that loaded it. */
#ifndef GIMLET_PLUGIN_VERSION_H
#define GIMLET_PLUGIN_VERSION_H

#include "gcc-plugin/gcc.h"

/* Returns false after reporting the field that differs. */
bool version_matches(const plugin_gcc_version &running, const plugin_gcc_version &built_for);

#endif
