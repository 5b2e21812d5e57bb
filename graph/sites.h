/* Where the counters and hooks are in a module's machine code. */
#ifndef GIMLET_GRAPH_SITES_H
#define GIMLET_GRAPH_SITES_H

#include "graph/program.h"

/* Appends the module's sites in order of address. */
int sites_find(const struct program *program, const struct module *module, site_array *sites,
               struct error *error);

#endif
