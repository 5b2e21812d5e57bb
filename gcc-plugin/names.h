/* Names and hashes by which functions, types and fields are known across compilation units. */
#ifndef GIMLET_PLUGIN_NAMES_H
#define GIMLET_PLUGIN_NAMES_H

#include "gcc-plugin/gcc.h"

/* The identifier of a declaration or type; empty if it has none. */
const char *plain_name(tree node);
const char *symbol_name(tree function);
/* With namespaces and classes, without parameters. */
std::string source_name(tree function);
uint64_t function_key(tree function);
signature signature_of(tree function_type);

#endif
