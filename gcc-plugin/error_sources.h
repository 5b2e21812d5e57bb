/* The classifier inside the compiler: what the source at a location is for. */
#ifndef GIMLET_PLUGIN_ERROR_SOURCES_H
#define GIMLET_PLUGIN_ERROR_SOURCES_H

#include "gcc-plugin/gcc.h"

extern "C" {
#include "classifier/regions.h"
}

/* Arranges for the model and the list of overrides to be loaded, and for the pragma to be known. */
void error_sources_register(const plugin_name_args &plugin);

/* False with model=none and no list. */
bool error_sources_in_use();

/* Each file is read and classified when it is first asked about. */
handling handling_at(location_t location);

#endif
