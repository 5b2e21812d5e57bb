/* Turns a listing into the map that the plugin would have written. */
#ifndef GIMLET_TRACER_CODE_DESCRIBE_H
#define GIMLET_TRACER_CODE_DESCRIBE_H

#include "graph/program.h"
#include "tracer/code/listing.h"

/*
 * Adds to the program's map, and fills in the module's sites. Each slot of the listing becomes a
 * block, and each of its hooks a hook, in the listing's request.
 */
void describe_listing(struct program *program, const struct listing *listing,
                      struct module *module);

#endif
