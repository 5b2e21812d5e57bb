/*
 * Finds the plugin for a compiler as that is today. One for another major version may not even
 * load, so it could not explain itself.
 */
#ifndef GIMLET_CLI_WRAPPER_PLUGIN_H
#define GIMLET_CLI_WRAPPER_PLUGIN_H

#include "common/base/error.h"

/* Returns its path, which the caller frees. */
char *plugin_for(const char *compiler, struct error *error);

#endif
