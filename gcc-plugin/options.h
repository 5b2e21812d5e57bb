/* The plugin's arguments: -fplugin-arg-gimlet-NAME[=VALUE]. */
#ifndef GIMLET_PLUGIN_OPTIONS_H
#define GIMLET_PLUGIN_OPTIONS_H

#include "gcc-plugin/gcc.h"

struct plugin_options {
    bool hooks = true;
    const char *model = nullptr; /* null for the default */
    const char *overrides = nullptr;
    bool learn = false;
    const char *invariants = nullptr; /* the file */
};

extern plugin_options options;
extern const char options_help[];

/* Fills `options`. Returns false after reporting an argument that it does not know. */
bool options_parse(const plugin_name_args &plugin);
/* Whether a function's attributes keep it from being instrumented. */
bool opted_out(tree declaration);

#endif
