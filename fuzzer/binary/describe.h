/* Turns a listing into the map that the plugin would have written. */
#ifndef GIMLET_FUZZER_BINARY_DESCRIBE_H
#define GIMLET_FUZZER_BINARY_DESCRIBE_H

#include "fuzzer/binary/code/listing.h"
#include "graph/program.h"

/*
 * Adds to the program's map, and fills in the module's sites. Each slot of the listing becomes a
 * block, and each of its hooks a hook, in the listing's order.
 */
void describe_listing(struct program *program, const struct listing *listing,
                      struct module *module);

#endif
