/* Writes the unit's part of the manifest, which common/formats/manifest.h describes. */
#ifndef GIMLET_PLUGIN_MANIFEST_H
#define GIMLET_PLUGIN_MANIFEST_H

#include "gcc-plugin/gcc.h"

void manifest_register(const plugin_name_args &plugin);

#endif
