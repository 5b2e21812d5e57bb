/* The crossings of a program's harness, which common/formats/crossing.h describes. */
#ifndef GIMLET_GRAPH_CROSSINGS_H
#define GIMLET_GRAPH_CROSSINGS_H

#include "common/formats/crossing.h"
#include "graph/program.h"

struct crossing {
    uint64_t offset; /* of its record in the section */
    uint64_t system_callee;
    enum crossing_role role;
    struct range shapes; /* the first is the root */
};

struct crossing_site {
    uint32_t module, crossing;
    uint64_t address;
};

/* A zeroed one is empty. Shapes refer to each other by index here, and to `labels` by number. */
struct crossings {
    ARRAY(struct crossing) list;
    ARRAY(struct shape) shapes;
    struct interned labels;
    ARRAY(struct crossing_site) sites;
};

/* Adds the records of one section. No shape's chain of `next` leaves its record or goes back. */
int crossings_parse(struct crossings *crossings, struct bytes section, struct error *error);
/* Adds those of every module, with their sites. */
int crossings_read(struct crossings *crossings, const struct program *program, struct error *error);
void crossings_free(struct crossings *crossings);

#endif
