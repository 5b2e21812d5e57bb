/* Whether this plugin may run in the GCC that loaded it. */
#ifndef GIMLET_PLUGIN_VERSION_H
#define GIMLET_PLUGIN_VERSION_H

#include "gcc-plugin/gcc.h"

/* Returns false after reporting the field that differs, and how to rebuild the plugin. */
bool version_matches(const plugin_name_args &plugin, const plugin_gcc_version &running,
                     const plugin_gcc_version &built_for);

#endif
