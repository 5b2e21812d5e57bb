/*
 * An object also depends on the plugin, the model and the files that the plugin's arguments name.
 * This tells make and ccache so.
 */
#ifndef GIMLET_PLUGIN_DEPENDENCIES_H
#define GIMLET_PLUGIN_DEPENDENCIES_H

#include "gcc-plugin/gcc.h"

/* Call after options_parse(). */
void dependencies_register(const plugin_name_args &plugin);

#endif
