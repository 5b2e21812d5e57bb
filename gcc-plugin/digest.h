/*
 * Digests add what a fingerprint leaves out: types and their layout, which function of a name is
 * called, lifetimes and exception handlers. They compare two builds by one compiler. Fingerprints
 * are kept in patch maps and invariant files, and so cannot change.
 */
#ifndef GIMLET_PLUGIN_DIGEST_H
#define GIMLET_PLUGIN_DIGEST_H

#include "gcc-plugin/gcc.h"

uint32_t digest_block(basic_block block, uint32_t fingerprint);
/* Of a variable with static storage: its type and what it starts out as. */
uint64_t digest_variable(tree variable);

#endif
