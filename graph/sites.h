/* Where the counters and hooks are in a module's machine code. */
#ifndef GIMLET_GRAPH_SITES_H
#define GIMLET_GRAPH_SITES_H

#include "graph/program.h"

/* Inlining can give one counter or hook many sites, and optimisation none. */
struct site {
    uint64_t address;
    uint32_t index; /* of the hook, or the counter's slot */
    bool is_hook;
};

typedef ARRAY(struct site) site_array;

/* Appends the module's sites in order of address. */
int sites_find(const struct program *program, const struct module *module, site_array *sites,
               struct error *error);

#endif
